-- Queries that the planner rewrites before it asks us for a scan.
\i test/setup.sql
\i test/pushdown.sql
\pset tuples_only on
\pset format unaligned

SELECT test.twins('f', 'id int, x int, name text COLLATE "C"',
    $$SELECT i, i % 10, CASE i % 2 WHEN 0 THEN 'a' ELSE 'B' END || i FROM generate_series(1, 10000) AS i$$);

-- For min() and max(), it tries a subquery with ORDER BY and LIMIT 1.
SELECT max(x) FROM f WHERE x = 5;
SELECT min(1), max(2) FROM f;
SELECT min(x) FROM f WHERE x = 11;
SELECT n, (SELECT max(x) FROM f WHERE x = n) FROM generate_series(8, 10) AS n;

CREATE TABLE parent (id int, x int, name text COLLATE "C") PARTITION BY RANGE (id);
CREATE TABLE recent PARTITION OF parent FOR VALUES FROM (10001) TO (MAXVALUE);
INSERT INTO recent SELECT i, i % 10, 'c' FROM generate_series(10001, 60000) AS i;
CREATE INDEX ON recent (id);
CREATE INDEX ON recent (x);
ANALYZE recent;
ALTER TABLE parent ATTACH PARTITION f FOR VALUES FROM (1) TO (10001);
SELECT min(id), max(id) FROM parent;
SELECT min(x), max(x) FROM parent;
SELECT bool_or(line ~ 'Batch Top-N Key') FROM test.plan('SELECT max(x) FROM parent') AS line;
SELECT max(id) FROM (SELECT id FROM recent UNION ALL SELECT id * 7 FROM f) AS both_tables;
ALTER TABLE parent DETACH PARTITION f;

-- A branch of UNION ALL is sorted in the collation of the result.  If the
-- server has ICU, that puts "a" before "B", and the branch's own does not.
SELECT coalesce(max(collname), 'C') AS words FROM pg_collation WHERE collname = 'und-x-icu' \gset
CREATE TABLE sorted (name text COLLATE :"words");
SELECT test.twins('plain', 'name text',
    $$SELECT CASE WHEN i < 5000 THEN 'B' ELSE 'a' END || i FROM generate_series(1, 5002) AS i$$);
\set branches 'SELECT name FROM (TABLE sorted UNION ALL TABLE plain) AS branches ORDER BY name LIMIT 2'
SELECT test.same(:'branches'), test.scan_says(:'branches', 'Batch Limit');

-- PostgreSQL adds distinct floats in sorted order, so the small ones count.
SELECT test.twins('floats', 'v float8', 'SELECT 1e16 UNION ALL SELECT i / 1000.0 FROM generate_series(1, 999) AS i');
SELECT test.same('SELECT sum(DISTINCT v), avg(DISTINCT v), stddev(DISTINCT v), sum(DISTINCT v::real) FROM floats');

-- An outer join that turns out to be none leaves placeholders behind.
SELECT test.same(format(query, '(SELECT) AS one LEFT JOIN (SELECT id, coalesce(x, 0) AS y FROM f) AS s ON true WHERE id > 5')), query
FROM unnest(ARRAY[
    'SELECT id, y FROM %s ORDER BY y, id LIMIT 3',
    'SELECT y, sum(y + id) FROM %s AND y > 2 GROUP BY y',
    'SELECT DISTINCT y FROM %s']) AS query;

-- What only the leader may compute stays out of the workers.
CREATE FUNCTION leader_only(n int) RETURNS int STABLE PARALLEL RESTRICTED LANGUAGE plpgsql
AS $$ BEGIN RETURN -n; END $$;
CALL test.go_parallel();
SELECT test.plan('SELECT id FROM f ORDER BY leader_only(id) LIMIT 1');
SELECT id, leader_only(id) FROM f ORDER BY leader_only(id) LIMIT 1;
