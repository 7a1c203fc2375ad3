-- Aggregates over a partitioned table run in the scans of its partitions.
\i test/setup.sql
\i test/pushdown.sql
\pset tuples_only on
\pset format unaligned

CREATE TABLE sales (year int, shop int, price numeric(8,2)) PARTITION BY RANGE (year);
CREATE TABLE archive PARTITION OF sales FOR VALUES FROM (0) TO (2) PARTITION BY LIST (year);
CREATE FOREIGN TABLE year_0 PARTITION OF archive FOR VALUES IN (0) SERVER hive;
CREATE FOREIGN TABLE year_1 PARTITION OF archive FOR VALUES IN (1) SERVER hive;

-- This one has its columns in another order.
CREATE TABLE recent (price numeric(8,2), shop int, year int);
ALTER TABLE sales ATTACH PARTITION recent FOR VALUES FROM (2) TO (3);

INSERT INTO sales SELECT i / 20000, i % 3, i / 100.0 FROM generate_series(0, 40099) AS i;
CREATE TABLE copied AS TABLE sales;
ANALYZE sales;

CREATE FUNCTION steps(query text) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT trim(line, ' ->') FROM test.plan(query) AS line WHERE line ~ 'Aggregate|Subplans Removed|Batch Group Key'
$$;

SELECT steps('SELECT shop, avg(price) FROM sales GROUP BY 1');
SELECT shop, avg(price), count(*) FROM sales GROUP BY 1 HAVING sum(shop) > 0 ORDER BY 1;
SELECT shop, avg(price), count(*) FROM copied GROUP BY 1 HAVING sum(shop) > 0 ORDER BY 1;

SELECT steps('SELECT DISTINCT shop FROM sales WHERE year < 2');

-- A key that is fixed makes no group out of no rows.
SELECT count(*) FROM sales WHERE shop = 7 GROUP BY shop;

-- These are left to PostgreSQL.  The second prunes partitions as it starts.
SELECT steps('SELECT count(DISTINCT shop) FROM sales');
SET test.year = 1;
SELECT steps($$SELECT count(*) FROM sales WHERE year = current_setting('test.year')::int$$);
