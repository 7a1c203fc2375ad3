--
-- Partition values and file names reach only the roles that may read them.
--
\i test/setup.sql
SET hivefdw.simd = scalar;

SELECT test.write('pay/who=alice/secret-1', E'1\n'), test.write('pay/who=bob/secret-2', E'2\n2\n2\n');
CREATE FOREIGN TABLE pay (amount int, who text, _filename text) SERVER hive
    OPTIONS (location '@scratch@/pay', partitioned_by 'who');
CREATE VIEW plain AS SELECT * FROM pay;
CREATE VIEW nested AS SELECT * FROM plain OFFSET 0;
CREATE VIEW barrier WITH (security_barrier) AS SELECT * FROM pay WHERE amount = 1;
CREATE VIEW invoker WITH (security_invoker) AS SELECT * FROM pay;
CREATE TABLE parent (amount int, who text, _filename text) PARTITION BY RANGE (amount);
ALTER TABLE parent ATTACH PARTITION pay DEFAULT;
CREATE FUNCTION leak(value text) RETURNS boolean STABLE LANGUAGE plpgsql COST 0.0001
AS $$ BEGIN RAISE NOTICE 'saw %', value; RETURN true; END $$;
CREATE ROLE regress_hive_clerk;
GRANT SELECT ON invoker TO regress_hive_clerk;

-- The conditions of a role with no grant are not run while planning.
SET ROLE regress_hive_clerk;
SELECT * FROM pay WHERE who::int = 1;
SELECT * FROM pay WHERE leak(who) AND leak(_filename);
SELECT * FROM plain WHERE leak(who);
SELECT * FROM nested WHERE leak(who);
SELECT * FROM invoker WHERE leak(who);
SELECT * FROM parent WHERE leak(who);
SELECT (SELECT count(*) FROM plain WHERE leak(who));
WITH c AS MATERIALIZED (SELECT * FROM plain WHERE leak(who)) SELECT * FROM c UNION SELECT * FROM c;
RESET ROLE;

-- Nor are those on a column that it may not read.
GRANT SELECT (amount) ON pay TO regress_hive_clerk;
SET ROLE regress_hive_clerk;
SELECT amount FROM pay WHERE leak(who);
SELECT amount FROM pay WHERE leak(_filename);
SELECT sum(amount) FROM pay;
RESET ROLE;

-- EXPLAIN does not tell whether a hidden partition exists.
ALTER TABLE parent ENABLE ROW LEVEL SECURITY;
CREATE POLICY small ON parent USING (amount = 1);
GRANT SELECT ON parent, barrier TO regress_hive_clerk;
CREATE FUNCTION plan_for(source text, who text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    plan text;
BEGIN
    EXECUTE format('EXPLAIN (FORMAT JSON) SELECT * FROM %s WHERE who = %L', source, who) INTO plan;
    RETURN replace(plan, who, '');
END $$;
CREATE VIEW probes AS
SELECT source, plan_for(source, 'bob') <> plan_for(source, 'eve') AS tells
FROM unnest('{parent,barrier}'::text[]) AS source;
GRANT SELECT ON probes TO regress_hive_clerk;
SELECT * FROM probes;
SET ROLE regress_hive_clerk;
SELECT * FROM probes;
SELECT amount FROM barrier WHERE leak(who);
SELECT amount FROM parent WHERE leak(who);
EXPLAIN (COSTS OFF) SELECT amount FROM pay;

-- Messages about a bad value, a bad name, a damaged file and an unreadable one.
SELECT test.write('pay/who=bob/secret-2', E'x\n');
SELECT sum(amount) FROM pay;
SELECT test.sh('rm pay/who=bob/secret-2; mkdir pay/carol');
SELECT sum(amount) FROM pay;
SELECT test.sh('rmdir pay/carol; echo 1 >pay/who=bob/secret.gz');
SELECT sum(amount) FROM pay;
SELECT test.sh('chmod 0 pay/who=bob/secret.gz');
SELECT sum(amount) FROM pay;
SELECT test.sh('rm -f pay/who=bob/secret.gz; chmod 0 pay/who=bob');
SELECT sum(amount) FROM pay;
SELECT test.sh('chmod 755 pay/who=bob; ln -s nowhere pay/who=bob/secret');
SELECT sum(amount) FROM pay;
SELECT test.sh('rm pay/who=bob/secret; echo x >pay/who=bob/secret; mkdir pay/carol');
RESET ROLE;

-- The same holds for warnings, and in workers.
ALTER FOREIGN TABLE pay OPTIONS (ADD on_error 'set_null');
SET ROLE regress_hive_clerk;
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT sum(amount) FROM pay;
RESET parallel_setup_cost;
RESET min_parallel_table_scan_size;

-- The functions that list paths need SELECT on the whole table.
SELECT * FROM hivefdw.files('pay');
SELECT * FROM hivefdw.partitions('pay');
SELECT * FROM hivefdw.errors('pay');
RESET ROLE;

-- A path gives away _filename too, so the partition column is not enough.
SELECT test.sh('rmdir pay/carol');
GRANT SELECT (who) ON pay TO regress_hive_clerk;
SET ROLE regress_hive_clerk;
SELECT sum(amount) FROM pay;
RESET ROLE;
GRANT SELECT (_filename) ON pay TO regress_hive_clerk;
SET ROLE regress_hive_clerk;
SELECT sum(amount) FROM pay;
RESET ROLE;

-- A role that may empty a partition does not thereby learn what is in it.
CREATE FOREIGN TABLE kept (amount int, who text, bank text) SERVER hive OPTIONS (partitioned_by 'who,bank');
INSERT INTO kept VALUES (1, 'alice', 'secret');
GRANT TRUNCATE ON kept TO regress_hive_clerk;
SELECT test.sh('find warehouse -name bank=secret -prune -exec chmod 0 {} +');
SET ROLE regress_hive_clerk;
DO $$
DECLARE
    command text;
BEGIN
    FOREACH command IN ARRAY ARRAY['TRUNCATE kept', 'SELECT hivefdw.truncate_partition(''kept'', ''{"who": "alice"}'')'] LOOP
        BEGIN
            EXECUTE command;
        EXCEPTION WHEN insufficient_privilege THEN
            RAISE NOTICE '%', regexp_replace(SQLERRM, '".*/kept', '"kept');
        END;
    END LOOP;
END $$;
RESET ROLE;
SELECT test.sh('find warehouse -name bank=secret -prune -exec chmod 700 {} +');

-- On some versions, the input function of a partition column raises an error.
SELECT test.write('hosts/address=secret/a', E'1\n');
CREATE FOREIGN TABLE hosts (hits int, address inet) SERVER hive
    OPTIONS (location '@scratch@/hosts', partitioned_by 'address');
GRANT SELECT (hits) ON hosts TO regress_hive_clerk;
SET ROLE regress_hive_clerk;
DO $$
BEGIN
    PERFORM hits FROM hosts;
EXCEPTION WHEN invalid_text_representation THEN
    RAISE NOTICE 'shows the value: %', SQLERRM LIKE '%secret%';
END $$;
RESET ROLE;

-- The same goes for a data column that a role reaches only through a view.
SELECT test.write('notes/a', E'{"secret\n');
CREATE FOREIGN TABLE notes (body json) SERVER hive OPTIONS (location '@scratch@/notes');
CREATE VIEW note_kinds AS SELECT json_typeof(body) FROM notes;
GRANT SELECT ON note_kinds TO regress_hive_clerk;
SET ROLE regress_hive_clerk;
DO $$
DECLARE
    detail text;
    context text;
BEGIN
    PERFORM count(json_typeof) FROM note_kinds;
EXCEPTION WHEN invalid_text_representation THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, context = PG_EXCEPTION_CONTEXT;
    RAISE NOTICE 'shows the value: %', concat(SQLERRM, detail, context) LIKE '%secret%';
END $$;
RESET ROLE;
