--
-- Partitions with locations of their own, and overwriting an external table.
--
\i test/setup.sql
\pset format unaligned
\pset tuples_only on
SET datestyle = 'ISO';
CREATE FUNCTION try(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    detail text;
BEGIN
    EXECUTE replace(statement, '~', test.path());
    RETURN 'ok';
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
    RETURN replace(concat_ws(' ', SQLERRM, nullif(detail, '')), test.path(), '~');
END $$;
SELECT count(test.write(path, n || E'\n'))
FROM unnest('{t/k=1/day=2024-01-01/a,t/k=01/day=2024-01-01/a,t/k=1/day=2024-01-02/a,far/x/a,far/x/sub/b,far/y.txt,open/p/a,open/t/k=9/a,secret/a}'::text[])
     WITH ORDINALITY AS files(path, n);
SELECT try($$CREATE FOREIGN TABLE t (n int, k int, day date) SERVER hive OPTIONS (location '~/t', partitioned_by 'k,day', writable 'true')$$);
CREATE VIEW rows AS SELECT string_agg(t::text, ' ' ORDER BY n, k) FROM t;
CREATE VIEW entries AS
SELECT replace(option_value, test.path(), '~') FROM pg_foreign_table, pg_options_to_table(ftoptions)
WHERE option_name = 'partition_locations' ORDER BY ftrelid;

-- A directory, a file or a glob.  A partition that exists stays as it is.
SELECT hivefdw.add_partition('t', '{"k": 2, "day": "2024-01-01"}', test.path('far/x')),
       hivefdw.add_partition('t', '{"k": null, "day": "2024-01-01"}', test.path('far/y.txt')),
       hivefdw.add_partition('t', '{"k": 3, "day": "2024-01-01"}', test.path('far/*.txt')),
       hivefdw.add_partition('t', '{"k": "02", "day": "2024-01-01"}', test.path('secret')),
       hivefdw.add_partition('t', '{"k": 1, "day": "2024-01-01"}', test.path('secret')),
       hivefdw.add_partition('t', '{"k": 2, "day": "2024-01-01"}');
TABLE rows;
SELECT partition, replace(directory, test.path(), '~'), files FROM hivefdw.partitions('t');
SELECT sum(n) FROM t WHERE k = 2;
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT k, sum(n) FROM t GROUP BY k ORDER BY k;
RESET ALL;
SET datestyle = 'ISO';
SELECT try($$SELECT hivefdw.add_partition('t', '{"k": 4, "day": "2024-01-01"}', '~/missing')$$);
SELECT try($$SELECT hivefdw.add_partition('t', '{"k": 4}', '~/far')$$);
SELECT try($$INSERT INTO t VALUES (0, 2, '2024-01-01')$$);
SELECT try($$SELECT hivefdw.load_data('t', '~/far/x/a', partition => '{"k": 5, "day": "2024-01-01"}')$$);
SELECT try($$ALTER FOREIGN TABLE t OPTIONS (SET partitioned_by 'k')$$);
SELECT try($$ALTER FOREIGN TABLE t OPTIONS (mode 'managed')$$);
SELECT try($$ALTER FOREIGN TABLE t OPTIONS (SET partition_locations '[1]')$$);

-- Dropping forgets a partition in all its spellings, and leaves the files.
BEGIN;
SELECT hivefdw.drop_partition('t', '{"day": "2024-01-01"}');
TABLE rows;
ROLLBACK;
SELECT hivefdw.drop_partition('t', '{"k": 1, "day": "2024-01-01"}'), hivefdw.drop_partition('t', '{"k": 1, "day": "2024-01-01"}'),
       hivefdw.drop_partition('t', '{"k": 3}'), hivefdw.drop_partition('t', '{"k": null}');
TABLE rows;
TABLE entries;
SELECT test.exists('t/k=1/day=2024-01-01/a'), test.exists('far/y.txt');
SELECT try($$INSERT INTO t VALUES (0, 1, '2024-01-01')$$);

-- A dump keeps both kinds.
SELECT format('pg_dump -h %s -p %s -d %s -t public.t | sed s/public.t/public.restored/ | psql -qXo /dev/null -h %1$s -p %2$s -d %3$s',
              split_part(current_setting('unix_socket_directories'), ',', 1), current_setting('port'), current_database()) AS dump \gset
\set command `:dump`
SELECT string_agg(restored::text, ' ' ORDER BY n) FROM restored;
DROP FOREIGN TABLE restored;

-- A dropped partition can move, and come back.
SELECT hivefdw.add_partition('t', '{"k": 1, "day": "2024-01-01"}', test.path('secret'));
TABLE rows;
SELECT hivefdw.drop_partition('t', '{"k": 1, "day": "2024-01-01"}'), hivefdw.add_partition('t', '{"k": 1, "day": "2024-01-01"}');
TABLE rows;

-- A role can add only what it may read, and is checked again at each scan.
CREATE ROLE regress_partition_owner;
GRANT USAGE ON FOREIGN SERVER hive TO regress_partition_owner;
GRANT INSERT ON t TO regress_partition_owner;
GRANT SELECT ON rows, entries TO regress_partition_owner;
SELECT try($$ALTER SERVER hive OPTIONS (allowed_locations '~/open')$$);
SET ROLE regress_partition_owner;
SELECT try($$SELECT hivefdw.add_partition('t', '{"k": 7, "day": "2024-01-01"}', '~/open/p')$$);

-- Paths are hidden in the errors of an INSERT too.
RESET ROLE;
SELECT count(*) FROM test.sh('echo >t/k=8');
SET ROLE regress_partition_owner;
SELECT try($$INSERT INTO t VALUES (0, 8, '2024-01-01')$$);
RESET ROLE;
SELECT try($$INSERT INTO t VALUES (0, 8, '2024-01-01')$$);
SELECT count(*) FROM test.sh('rm t/k=8');

ALTER FOREIGN TABLE t OWNER TO regress_partition_owner;
SET ROLE regress_partition_owner;
SELECT try($$SELECT hivefdw.add_partition('t', '{"k": 7, "day": "2024-01-01"}', '~/secret')$$);
SELECT try($$ALTER FOREIGN TABLE t OPTIONS (SET partition_locations '[{"values": ["7", null], "location": "~/secret"}]')$$);
SELECT try($$SELECT hivefdw.add_partition('t', '{"k": 7, "day": "2024-01-01"}', '~/open/p')$$);
TABLE rows;
SELECT try($$ALTER FOREIGN TABLE t OPTIONS (SET partition_locations '[{"values": ["7", null], "location": "~/open/p"}]')$$);
TABLE entries;
SELECT count(*) FROM test.sh('ln -s ../../secret/a open/p/link');
SELECT try('TABLE rows');
SELECT count(*) FROM t WHERE k = 1;
SELECT try($$ALTER FOREIGN TABLE t OPTIONS (SET writable 'overwrite')$$);
SELECT hivefdw.drop_partition('t', '{"k": 7}');
RESET ROLE;
ALTER FOREIGN TABLE t OWNER TO CURRENT_USER;
DROP OWNED BY regress_partition_owner;
DROP ROLE regress_partition_owner;

-- Only writable 'overwrite' lets files go, and only by an overwrite.
SELECT try($$SELECT hivefdw.insert_overwrite('t', 'SELECT 50', '{"k": 1, "day": "2024-01-01"}')$$);
ALTER FOREIGN TABLE t OPTIONS (SET writable 'overwrite');
BEGIN;
SELECT hivefdw.insert_overwrite('t', 'SELECT 40', '{"k": 1, "day": "2024-01-01"}');
ROLLBACK;
TABLE rows;
SELECT hivefdw.insert_overwrite('t', 'SELECT 50', '{"k": 1, "day": "2024-01-01"}');
SELECT hivefdw.load_data('t', test.path('far/y.txt'), overwrite => true, copy => true, partition => '{"k": 1, "day": "2024-01-02"}');
TABLE rows;
SELECT try('TRUNCATE t'), try($$SELECT hivefdw.compact('t')$$), try($$SELECT hivefdw.truncate_partition('t', '{"k": 1}')$$);
DROP VIEW rows;
DROP FOREIGN TABLE t;
SELECT test.exists('t/k=1/day=2024-01-02/y.txt');

-- It does not reach a managed table's files.
SELECT try($$CREATE FOREIGN TABLE m (n int) SERVER hive OPTIONS (location '~/far/x/sub', mode 'managed');
             CREATE FOREIGN TABLE above (n int) SERVER hive OPTIONS (location '~/far', writable 'overwrite')$$);
SELECT try($$SELECT hivefdw.insert_overwrite('above', 'SELECT 1')$$);
SELECT try($$SELECT hivefdw.load_data('above', '~/secret/a', overwrite => true, copy => true)$$);
SELECT count(*) FROM m;
