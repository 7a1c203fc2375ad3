--
-- Who else on the machine can get at a managed table's files.
--
\i test/setup.sql
CREATE VIEW open_to_other AS
SELECT regexp_replace(path, '[0-9a-f]{32}|part-.*', '*') AS path
FROM test.sh('find warehouse -mindepth 1 -perm /o=rwx') AS path ORDER BY 1;
SELECT count(*) FROM test.sh('chmod 755 warehouse; mkdir in; echo 3 >in/loaded; chmod 644 in/loaded') \gset

-- Whatever its parent allows, a directory that we make in a warehouse is closed.
CREATE SCHEMA s;
CREATE FOREIGN TABLE t (id int, k int) SERVER hive OPTIONS (partitioned_by 'k');
CREATE FOREIGN TABLE s.t (id int) SERVER hive;
CREATE FOREIGN TABLE external (id int) SERVER hive OPTIONS (mode 'external');
CREATE FOREIGN TABLE placed (id int) SERVER hive OPTIONS (mode 'managed', location '@scratch@/warehouse/a/b');
CREATE FOREIGN TABLE made (id int) SERVER hive OPTIONS (location '@scratch@/warehouse/made');
SELECT hivefdw.create_location('made');
INSERT INTO t VALUES (1, 1);
DROP FOREIGN TABLE s.t;
BEGIN;
INSERT INTO t VALUES (2, 2);
TABLE open_to_other;
COMMIT;
SELECT test.sh('stat -c "%a %n" warehouse/t warehouse/t/k=2 warehouse/s.db/.hivefdw-trash');

-- A loaded file keeps its mode, behind directories that are closed.
SELECT hivefdw.load_data('t', test.path('in/loaded'), partition => '{"k": 3}');
TABLE open_to_other;

-- A table that has been opened up passes that on to what is written later.
SELECT count(*) FROM test.sh('chmod -R o+rX warehouse/t') \gset
INSERT INTO t VALUES (4, 4);
SELECT path FROM open_to_other WHERE path LIKE '%k=4%';

-- But it is closed again while it is in the trash.
DROP FOREIGN TABLE t;
SELECT test.sh('stat -c "%a %n" warehouse/.hivefdw-trash');

-- Outside a warehouse, a directory takes after its parent.
SELECT count(*) FROM test.sh('mkdir -m 755 shared') \gset
CREATE FOREIGN TABLE shared (id int) SERVER hive OPTIONS (mode 'managed', location '@scratch@/shared/t');
SELECT test.sh('stat -c "%a %n" shared/t');
