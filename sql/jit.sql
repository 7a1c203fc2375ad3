--
-- JIT is left out of a query whose work is all inside the scan.
--
\i test/setup.sql

COPY (SELECT n, n % 3 FROM generate_series(1, 100000) AS n) TO '@scratch@/numbers';
CREATE FOREIGN TABLE numbers (n int, kind int) SERVER hive
    OPTIONS (location '@scratch@/numbers', delimiter '\t');

CREATE FUNCTION is_compiled(query text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
    RETURN plan -> 0 ? 'JIT';
END $$;

SET jit = on;
SET jit_above_cost = 100;
SELECT is_compiled('SELECT kind, sum(n) + 1 FROM numbers WHERE n > 5 GROUP BY 1 ORDER BY 2');

-- Where the executor has many rows to compute on, it is up to PostgreSQL.
SELECT is_compiled('SELECT corr(n, kind) FROM numbers') = pg_jit_available() AS as_usual;

-- The same goes for the scans of partitions.
CREATE TABLE parent (n int, kind int) PARTITION BY RANGE (n);
CREATE TABLE recent PARTITION OF parent FOR VALUES FROM (100001) TO (MAXVALUE);
ALTER TABLE parent ATTACH PARTITION numbers DEFAULT;
SELECT is_compiled('SELECT sum(n) FROM parent');
SELECT is_compiled('SELECT corr(n, kind) FROM parent') = pg_jit_available() AS as_usual;
