--
-- Subqueries and joins on _filename skip files unopened, and change no answer.
--
\i test/setup.sql
\pset format unaligned
SELECT count(test.write(format('logs/k=%s/%s.txt', n % 2, n), format(E'%s\n%s\n', n, n + 10)))
FROM generate_series(1, 6) AS n;
SELECT test.path('logs') AS logs \gset
CREATE FOREIGN TABLE logs (n int, k int, _filename text) SERVER hive OPTIONS (location :'logs', partitioned_by 'k');
CREATE TABLE heap AS SELECT * FROM logs;
CREATE TABLE seen AS
SELECT _filename AS path, (n || '.txt')::varchar AS name, n, k FROM logs WHERE n <= 4;
CREATE TABLE with_null AS SELECT path FROM seen UNION ALL SELECT NULL;
CREATE TABLE nothing (path text);
ANALYZE seen, with_null, nothing;

-- Returns how many files the query was left with, and whether a heap table gives the same rows.
CREATE FUNCTION try(query text, OUT files text, OUT same boolean) LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
    wrapper text := 'SELECT array_agg(q::text ORDER BY q::text) FROM (%s) AS q';
    ours text[];
    theirs text[];
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) ' || query INTO plan;
    files := jsonb_path_query_array(plan, 'strict $.**.Files');
    EXECUTE format(wrapper, query) INTO ours;
    EXECUTE format(wrapper, replace(query, 'logs', 'heap')) INTO theirs;
    same := ours IS NOT DISTINCT FROM theirs;
END $$;
CREATE TABLE queries AS SELECT string_to_table(
$$SELECT n FROM logs WHERE _filename NOT IN (SELECT path FROM seen)
SELECT sum(n) FROM logs WHERE _filename NOT IN (SELECT path FROM seen) AND k = 1
SELECT n FROM logs WHERE _filename NOT IN (SELECT path FROM with_null)
SELECT n FROM logs WHERE _filename NOT IN (SELECT path FROM nothing)
SELECT n FROM logs WHERE _filename > ALL (SELECT path FROM seen)
SELECT n FROM logs WHERE k NOT IN (SELECT k FROM seen WHERE n = 1)
SELECT n FROM logs WHERE regexp_replace(_filename, '.*/', '') NOT IN (SELECT name FROM seen)
SELECT n FROM logs WHERE n = 1 AND 1 / k NOT IN (SELECT k FROM seen WHERE n = 2)
SELECT n FROM logs WHERE _filename NOT IN (SELECT path FROM seen WHERE random() < 2)
SELECT n FROM logs WHERE _filename NOT IN (SELECT path FROM seen WHERE seen.k = logs.k)
SELECT (SELECT sum(n) FROM logs WHERE _filename NOT IN (SELECT path FROM seen WHERE n <= i)) FROM generate_series(1, 3) AS i
SELECT (SELECT sum(n) FROM logs WHERE _filename NOT IN (SELECT path FROM seen) AND k = i) FROM generate_series(0, 1) AS i
SELECT n FROM logs WHERE _filename IN (SELECT path FROM seen WHERE n > 1)
SELECT sum(l.n) FROM logs l JOIN seen s ON s.path = l._filename
SELECT l.n FROM logs l JOIN seen s ON s.name = regexp_replace(l._filename, '.*/', '') AND s.n = l.n
SELECT n FROM logs WHERE NOT EXISTS (SELECT FROM seen WHERE path = _filename)
SELECT n FROM logs WHERE NOT EXISTS (SELECT FROM with_null WHERE _filename = path)
SELECT n FROM logs WHERE NOT EXISTS (SELECT FROM seen WHERE path = _filename AND seen.n < 2)
SELECT n FROM logs WHERE NOT EXISTS (SELECT FROM seen WHERE path = _filename AND seen.n = logs.n)
SELECT n FROM logs WHERE NOT EXISTS (SELECT FROM seen WHERE path = _filename AND logs.n < 10)
SELECT n FROM logs WHERE NOT EXISTS (SELECT FROM seen WHERE path = _filename AND (SELECT false))
SELECT l.n FROM logs l LEFT JOIN seen s ON s.path = l._filename WHERE s.path IS NULL
SELECT l.n, s.n FROM logs l LEFT JOIN seen s ON s.path = l._filename
SELECT l.n, s.n FROM logs l FULL JOIN seen s ON s.path = l._filename
SELECT i, l.n FROM generate_series(1, 6) AS i LEFT JOIN logs l ON l.n = i WHERE NOT EXISTS (SELECT FROM seen WHERE path = _filename)
SELECT i, j.n FROM generate_series(1, 6) AS i LEFT JOIN (SELECT l.n FROM logs l JOIN seen ON path = _filename) AS j ON j.n = i$$,
E'\n') AS query;
SELECT (try(query)).*, query FROM queries;

SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT query FROM queries WHERE NOT (try(query)).same;
RESET ALL;

-- A file that is skipped is not opened, so it does not matter what is in it.
SELECT test.write('logs/k=0/bad.gz', '\x1f8b0800ff'::bytea);
INSERT INTO seen VALUES (test.path('logs/k=0/bad.gz'));
SELECT sum(n) FROM logs WHERE _filename NOT IN (SELECT path FROM seen);
SELECT sum(n) FROM logs WHERE NOT EXISTS (SELECT FROM seen WHERE path = _filename);

-- The other table's row security is not bypassed.
CREATE ROLE regress_pruning_reader;
GRANT SELECT ON logs, seen TO regress_pruning_reader;
SELECT count(*) FROM test.sh('rm logs/k=0/bad.gz');
ALTER TABLE seen ENABLE ROW LEVEL SECURITY;
CREATE POLICY first ON seen USING (n = 1);
SET ROLE regress_pruning_reader;
SELECT count(*) FROM logs WHERE NOT EXISTS (SELECT FROM seen WHERE path = _filename);
RESET ROLE;
DROP OWNED BY regress_pruning_reader;
DROP ROLE regress_pruning_reader;

-- The manual's way to load each file once.
CREATE TABLE loaded (path text PRIMARY KEY);
CREATE TABLE target (n int);
PREPARE load AS
WITH new AS (INSERT INTO loaded SELECT path FROM hivefdw.files('logs') ON CONFLICT DO NOTHING RETURNING path)
INSERT INTO target SELECT n FROM logs WHERE _filename = ANY (ARRAY(SELECT path FROM new));
EXECUTE load;
EXECUTE load;
SELECT test.write('logs/k=0/1.txt', E'100\n'), test.write('logs/k=1/1.txt', E'not a number\n');
EXECUTE load;
SELECT count(*), sum(n) FROM target;
