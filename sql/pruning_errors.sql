--
-- Pruning raises no error that a heap table with the same rows would not, and
-- runs no user's code under the listing lock.
--
\i test/setup.sql

CREATE FOREIGN TABLE f (id int, x int, p int, dt text, _filename text) SERVER hive
    OPTIONS (partitioned_by 'p,dt');
INSERT INTO f (id, x, p, dt)
SELECT g, g % 3 * 10, g % 3, CASE WHEN g % 3 = 0 THEN 'unknown' ELSE '2024-01-0' || 1 + g % 2 END
FROM generate_series(1, 60) AS g;
SELECT hivefdw.add_partition('f', '{"p": 7, "dt": "empty"}');
CREATE TABLE h AS SELECT * FROM f;

CREATE FUNCTION ratio(p int) RETURNS int IMMUTABLE PARALLEL SAFE COST 1000 LANGUAGE plpgsql
AS $$ BEGIN IF p IN (0, 7) THEN RAISE 'no ratio for %', p; END IF; RETURN 10 / p; END $$;
CREATE FUNCTION looked_up(n int) RETURNS int STABLE COST 1000 LANGUAGE sql
AS 'SELECT 10 / n FROM h LIMIT 1';
CREATE DOMAIN small AS int CHECK (VALUE BETWEEN 1 AND 2);

CREATE FUNCTION outcome(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
BEGIN
    EXECUTE query INTO result;
    RETURN result;
EXCEPTION WHEN OTHERS THEN
    RETURN SQLERRM;
END $$;

-- EXPLAIN must never fail.
CREATE FUNCTION files(query text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
    RETURN jsonb_path_query_first(plan, 'strict $.**.Files', silent => true);
END $$;

CREATE TABLE conditions (n serial, condition text);
INSERT INTO conditions (condition) VALUES
    ('10 / p > 6 AND p <> 0'),
    ('p <> 0 AND 10 / p > 6'),
    ('x > 0 AND 10 / p > 6'),
    ($$dt <> 'unknown' AND 10 / p > 6$$),
    ($$p <> 0 AND dt::date = '2024-01-01'$$),
    ($$x > 0 AND to_date(dt, 'YYYY-MM-DD') > '2024-01-01'$$),
    ('10 / (p - 7) = -2'),
    ($$x > 0 AND substring(_filename FROM 'dt=([^/]*)')::date = '2024-01-02'$$),
    ($$_filename LIKE '%/p=2/%'$$),
    ('p::numeric * 1.5 > 2'),
    ('x > 0 AND ratio(p) = 5'),
    ('x > 0 AND looked_up(p) = 5'),
    ('x > 0 AND p::small = 2'),
    ($$x < 0 AND dt::regclass = 'h'::regclass$$),
    ($$x < 0 AND dt ~ ('(' || p)$$),
    ('x < 0 AND length(repeat(dt, 2000000000 + p)) = 1'),
    ('10 / p > 6'),
    ('ratio(p) = 5');
CREATE VIEW comparison AS
SELECT condition,
       outcome('SELECT count(*) FROM f WHERE ' || condition) AS ours,
       outcome('SELECT count(*) FROM h WHERE ' || condition) AS heap,
       files('SELECT * FROM f WHERE ' || condition)
FROM conditions ORDER BY n;
SELECT * FROM comparison;

-- Parameters of a generic plan, and of a subquery that runs for each row.
SET plan_cache_mode = force_generic_plan;
PREPARE guarded (int) AS SELECT count(*) FROM f WHERE x > 0 AND 10 / (p * $1) > 6;
EXECUTE guarded(1);
SELECT files('EXECUTE guarded(1)');
PREPARE unreached (int) AS SELECT count(*) FROM f WHERE x < 0 AND p = 10 / $1;
EXECUTE unreached(0);
RESET plan_cache_mode;
SELECT n, (SELECT count(*) FROM f WHERE x > 10 * n AND 10 / (p - n) > 6) FROM generate_series(0, 2) AS n;

-- The same in parallel mode, which has no subtransactions.
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT condition, ours, heap FROM comparison WHERE ours <> heap;
DO $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) SELECT * FROM f WHERE x > 0 AND ratio(p) = 5' INTO plan;
    RAISE NOTICE '% over % files', plan -> 0 -> 'Plan' ->> 'Node Type', plan -> 0 -> 'Plan' -> 'Plans' -> 0 -> 'Files';
END $$;
SELECT count(*) FROM f WHERE x > 0 AND ratio(p) = (SELECT 5);
SELECT count(*) FROM f WHERE x > 0 AND 10 / p = (SELECT 5);
RESET parallel_setup_cost;
RESET parallel_tuple_cost;
RESET min_parallel_table_scan_size;

-- A cancel is not caught.
CREATE FUNCTION cancel(p int) RETURNS boolean STABLE LANGUAGE plpgsql
AS $$ BEGIN RAISE query_canceled; END $$;
\set VERBOSITY terse
EXPLAIN SELECT * FROM f WHERE cancel(p);

-- Neither a condition, a subquery nor a domain runs under the listing lock.
CREATE FUNCTION unlocked(value anyelement) RETURNS boolean STABLE LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM pg_locks
               WHERE locktype = 'advisory' AND objsubid = x'4801'::int AND pid = pg_backend_pid()) THEN
        RAISE WARNING 'the listing lock is held';
    END IF;
    RETURN true;
END $$;
SELECT count(*) FROM f WHERE unlocked(p) AND unlocked(dt) AND unlocked(_filename) AND p = 1;
SELECT count(*) FROM f WHERE p = (SELECT 1 WHERE unlocked(0));
CREATE DOMAIN watched AS int CHECK (unlocked(VALUE));
CREATE FOREIGN TABLE d (id int, p watched) SERVER hive OPTIONS (partitioned_by 'p');
INSERT INTO d VALUES (1, 1), (2, 2);
SELECT * FROM d ORDER BY id;
SELECT hivefdw.add_partition('d', '{"p": 2}');

-- A partition that appears while the conditions run is still tested and read.
CREATE FUNCTION arrives(p int) RETURNS boolean STABLE LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('test.armed', true) = 'on' AND NOT test.exists('late/p=3') THEN
        PERFORM test.write('late/p=' || n || '/a', n || E'\n') FROM generate_series(3, 4) AS n;
    END IF;
    RETURN p <> 4;
END $$;
SELECT test.write('late/p=1/a', E'1\n');
CREATE FOREIGN TABLE late (id int, p int) SERVER hive
    OPTIONS (location '@scratch@/late', partitioned_by 'p', writable 'true');
SET plan_cache_mode = force_generic_plan;
PREPARE late AS SELECT * FROM late WHERE arrives(p);
EXECUTE late;
SET test.armed = on;
EXECUTE late;
