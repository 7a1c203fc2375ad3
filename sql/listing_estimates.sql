--
-- The planner's sample of the directories estimates rare conditions well.
--
\i test/setup.sql

CREATE FUNCTION estimate(query text) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
    RETURN plan -> 0 -> 'Plan' -> 'Plan Rows';
END $$;

CREATE FUNCTION compare(source text, condition text, OUT actual bigint, OUT is_close boolean)
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('SELECT count(*) FROM %s WHERE %s', source, condition) INTO actual;
    is_close := estimate(format('SELECT * FROM %s WHERE %s', source, condition))
                BETWEEN actual / 1.5 AND greatest(actual * 1.5, 1);
END $$;

-- A file of 3,000 rows for each of 400 days.
SELECT test.sh($$seq 3000 >rows; for n in $(seq 0 399); do echo "2024-06-01 +$n days"; done |
                 date -f - +days/%Y/%m/%d >names; xargs mkdir -p <names;
                 perl -lne 'link "rows", "$_/log"' names$$);
CREATE FOREIGN TABLE days (n int, _filename text) SERVER hive OPTIONS (location '@scratch@/days');
ANALYZE days;
SELECT pattern, (compare('days', format('_filename LIKE %L', pattern))).*
FROM unnest('{%/2025/01/%,%/2025/01/17/%,%/01/log,%/2024/%,%/log,%/1999/%}'::text[]) AS pattern;

-- A value of the second level that few values of the first have.
SELECT test.sh($$seq 200 | sed 's|.*|shops/day=&/shop=1|' >names;
                 seq 101 103 | sed 's|.*|shops/day=&/shop=2|' >>names; xargs mkdir -p <names;
                 perl -lne 'link "rows", "$_/log"' names$$);
CREATE FOREIGN TABLE shops (n int, day int, shop int) SERVER hive
    OPTIONS (location '@scratch@/shops', partitioned_by 'day,shop');
ANALYZE shops;
SELECT condition, (compare('shops', condition)).*
FROM unnest('{shop = 1,shop = 2,shop = 3,day = 102}'::text[]) AS condition;

-- With too many directories to look at all, finding nothing proves nothing.
SELECT test.sh($$mkdir many; cd many; seq 4200 | xargs mkdir;
                 perl -e 'link "../rows", "$_/log" for 1 .. 4200'$$);
CREATE FOREIGN TABLE many (n int, _filename text) SERVER hive OPTIONS (location '@scratch@/many');
SELECT estimate($$SELECT * FROM many WHERE _filename LIKE '%/none/%'$$) BETWEEN 300 AND 3000 AS part_of_a_file;
