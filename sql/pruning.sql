--
-- Conditions on partition columns and _filename keep the scan out of
-- directories and files.
--
\i test/setup.sql
SET hivefdw.simd = scalar;

SELECT count(test.write(format('sales/day=2024-01-0%s/shop=%s/part-%s', day, shop, day), day || E'0\n'))
FROM generate_series(1, 3) AS day, unnest('{7,08,__HIVE_DEFAULT_PARTITION__}'::text[]) AS shop;
SELECT test.write(format('sales/day=%s/shop=1/part-0', current_date), E'5\n') \gset
CREATE FOREIGN TABLE sales (amount int, day date, shop int, _filename text) SERVER hive
    OPTIONS (location '@scratch@/sales', partitioned_by 'day,shop');

CREATE FUNCTION read_by(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) ' || query INTO plan;
    plan := jsonb_path_query_first(plan, 'strict $.** ? (exists(@.Kernel))');
    RETURN format('%s partitions, %s files, %s rows',
                  plan -> 'Partitions', plan -> 'Files', (plan -> 'Actual Rows')::int);
END $$;

EXPLAIN (COSTS OFF) SELECT amount FROM sales WHERE day = '2024-01-02';

SELECT condition, read_by('SELECT * FROM sales WHERE ' || condition)
FROM (VALUES ('true'), ('shop = 8'), ('shop IS NULL'), ('day > current_date - 7'),
             ($$day IN ('2024-01-01', '2024-01-03') AND shop < 8$$),
             ('extract(day FROM day) + shop = 9 AND day < ''2025-01-01'''),
             ($$day = (SELECT date '2024-01-03')$$),
             ($$_filename LIKE '%part-1'$$),
             ('shop = 7 OR amount = 10'), ('shop = 7 + 0 * random()')) AS conditions (condition);

-- A directory that is turned down is not even listed.
SELECT test.sh('chmod 0 sales/day=2024-01-01');
SELECT sum(amount) FROM sales WHERE day = '2024-01-02';
SELECT sum(amount) FROM sales;
SELECT test.sh('chmod 755 sales/day=2024-01-01');

-- Parameters of a generic plan, and of a subquery that runs for each row.
SET plan_cache_mode = force_generic_plan;
PREPARE by_shop (int) AS SELECT * FROM sales WHERE shop = $1;
SELECT read_by('EXECUTE by_shop(7)'), read_by('EXECUTE by_shop(1)'), read_by('EXECUTE by_shop(NULL)');
SELECT n, (SELECT sum(amount) FROM sales WHERE day = date '2023-12-31' + n) FROM generate_series(1, 4) AS n;

-- The same in parallel.
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT read_by($$SELECT * FROM sales WHERE day = (SELECT date '2024-01-03')$$) ~ '^3 partitions' AS pruned;
SELECT sum(amount) FROM sales WHERE day = (SELECT date '2024-01-03');
RESET parallel_setup_cost;
RESET min_parallel_table_scan_size;

-- A parent's row security comes before a condition that could leak.
CREATE TABLE parent (amount int, day date, shop int, _filename text) PARTITION BY RANGE (amount);
ALTER TABLE parent ATTACH PARTITION sales DEFAULT;
ALTER TABLE parent ENABLE ROW LEVEL SECURITY;
CREATE POLICY small ON parent USING (amount = 5);
CREATE ROLE regress_hive_reader;
GRANT SELECT ON parent TO regress_hive_reader;
CREATE FUNCTION leak(shop int) RETURNS boolean STABLE LANGUAGE plpgsql COST 0.0001
AS $$ BEGIN RAISE NOTICE 'saw shop %', shop; RETURN true; END $$;
SET ROLE regress_hive_reader;
SELECT amount FROM parent WHERE leak(shop);
RESET ROLE;

-- Nor does a bad value show itself to a role that may not read the table.
SELECT test.write('sales/day=2024-01-01/shop=7/part-1', E'10\nsecret\n');
SET ROLE regress_hive_reader;
SELECT amount FROM parent;
RESET ROLE;
SELECT amount FROM parent;
