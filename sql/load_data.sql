--
-- load_data() moves or copies files in, and never loses its source.
--
\i test/setup.sql
CREATE FOREIGN TABLE t (id int, _filename text) SERVER hive;
CREATE VIEW contents AS SELECT id, regexp_replace(_filename, '.*/', '') AS file FROM t ORDER BY 1, 2;
CREATE FUNCTION put(path text, id int) RETURNS text BEGIN ATOMIC
    SELECT test.write(path, id || E'\n');
    SELECT test.path(path);
END;

-- Names that are taken get Hive's _copy_N.
SELECT sum(hivefdw.load_data('t', put('in/a.txt', id), copy => true)) FROM generate_series(1, 5) AS id;
SELECT hivefdw.load_data('t', put('in/noext', 6));
SELECT hivefdw.load_data('t', put('in/noext', 7));
SELECT hivefdw.load_data('t', put('in/c.x.csv', 8));
SELECT hivefdw.load_data('t', 'file://' || put('in/c.x.csv', 9));
TABLE contents;
SELECT test.tree('in');

-- A directory gives its visible files, and stays.  Overwrite spares hidden files.
SELECT put('in/b.txt', 10), put('in/_SUCCESS', 0), put('warehouse/t/_mine', 0), put('warehouse/t/sub/x', 0) \gset
SELECT hivefdw.load_data('t', '@scratch@/in/', overwrite => true);
TABLE contents;
SELECT test.tree('in', true);
SELECT test.tree('warehouse/t', true);

-- Globs.
SELECT count(put('glob/' || name, 20)) FROM unnest('{1.txt,2.txt,3.csv,.4.txt,d/1.txt,[x].txt}'::text[]) AS name;
SELECT hivefdw.load_data('t', '@scratch@/glob');
SELECT hivefdw.load_data('t', '@scratch@/glob/[x].txt', overwrite => true);
SELECT hivefdw.load_data('t', '@scratch@/glob/{*.txt,1.*,d/?.txt}');
TABLE contents;
SELECT test.tree('glob', true);

-- What cannot be loaded stays where it is.
SELECT hivefdw.load_data('t', '@scratch@/missing');
SELECT hivefdw.load_data('t', '@scratch@/in', overwrite => true);
SELECT hivefdw.load_data('t', '@scratch@/in/_SUCCESS');
SELECT hivefdw.load_data('t', 'in/a.txt');
SELECT hivefdw.load_data('t', '@scratch@/in/../in/a.txt');
SELECT hivefdw.load_data('t', NULL);
SELECT hivefdw.load_data('contents', '@scratch@/in');
SELECT count(*) FROM test.sh('mkdir pipe; mkfifo pipe/p; mkdir sealed; echo 1 >sealed/a; chmod 555 sealed') \gset
SELECT hivefdw.load_data('t', '@scratch@/pipe');
SELECT hivefdw.load_data('t', '@scratch@/sealed/a');
\set VERBOSITY sqlstate
SELECT hivefdw.load_data('t', put('long/' || repeat('n', 250), 0));
\set VERBOSITY default
BEGIN READ ONLY;
SELECT hivefdw.load_data('t', '@scratch@/glob/3.csv');
ROLLBACK;
SELECT count(*) FROM t;

-- A file of any table can only be copied.
CREATE FOREIGN TABLE ext (id int) SERVER hive OPTIONS (location '@scratch@/ext');
CREATE FOREIGN TABLE csvs (id int) SERVER hive OPTIONS (location '@scratch@/glob/*.csv');
SELECT put('ext/e.txt', 30), count(*) FROM test.sh('ln -s ext via_link') \gset
SELECT hivefdw.load_data('t', '@scratch@/warehouse/t/2.txt');
SELECT hivefdw.load_data('t', '@scratch@/warehouse/t', overwrite => true);
SELECT hivefdw.load_data('t', '@scratch@/ext/e.txt');
SELECT hivefdw.load_data('t', '@scratch@/via_link/e.txt');
SELECT hivefdw.load_data('t', '@scratch@/glob/3.csv');
SELECT hivefdw.load_data('t', put('glob/no_csv.txt', 31));
SELECT hivefdw.load_data('t', '@scratch@/warehouse/t/2.txt', overwrite => true, copy => true);
TABLE contents;

-- An external table takes files only if it is writable, and is never overwritten.
SELECT hivefdw.load_data('ext', put('in/f.txt', 32));
ALTER FOREIGN TABLE ext OPTIONS (ADD writable 'true');
SELECT hivefdw.load_data('ext', '@scratch@/in/f.txt', overwrite => true);
SELECT hivefdw.load_data('ext', '@scratch@/in/f.txt');
SELECT test.tree('ext', true);

-- Until commit the source stays, and other programs see nothing new.
TRUNCATE t;
BEGIN;
SELECT hivefdw.load_data('t', put('in/g.txt', 40));
SELECT test.exists('in/g.txt') AS source, test.exists('warehouse/t/g.txt') AS published, * FROM contents;
SAVEPOINT s;
SELECT hivefdw.load_data('t', '@scratch@/in/g.txt');
ROLLBACK TO s;
-- Another program takes the name meanwhile.
SELECT put('warehouse/t/g.txt', 41) \gset
COMMIT;
SELECT test.exists('in/g.txt') AS source, * FROM contents;

-- A source that grew is moved whole, and a new file under a source's name stays.
TRUNCATE t;
BEGIN;
SELECT hivefdw.load_data('t', put('in/growing', 50)), hivefdw.load_data('t', put('in/replaced', 60));
SELECT count(*) FROM test.sh('echo 51 >>in/growing; rm in/replaced; echo 61 >in/replaced') \gset
COMMIT;
SELECT count(*) FROM test.sh('echo 52 >>in/growing') \gset
TABLE contents;
SELECT test.sh('cat in/growing in/replaced');

-- Of a symbolic link, the table gets the content and only the link goes.
TRUNCATE t;
SELECT count(*) FROM test.sh('ln -s replaced in/link') \gset
SELECT hivefdw.load_data('t', '@scratch@/in/link');
SELECT test.sh('find warehouse/t in -type l; cat in/replaced warehouse/t/link');

-- Within a file system the file is moved, not copied.
SELECT put('in/same', 70) \gset
SELECT test.sh('ls -i in/same | cut -d" " -f1') AS inode \gset
SELECT hivefdw.load_data('t', '@scratch@/in/same');
SELECT test.sh('ls -i warehouse/t/same | cut -d" " -f1') = :'inode' AS same_inode;

-- From another file system, where /dev/shm is one, it is copied and then removed.
SELECT test.sh('mktemp -d -p /dev/shm 2>/dev/null || mktemp -d') AS far \gset
SELECT put(:'far' || '/far.txt', 80) AS source \gset
BEGIN;
SELECT hivefdw.load_data('t', :'source', overwrite => true);
ROLLBACK;
SELECT test.exists(:'source'), * FROM contents;
SELECT hivefdw.load_data('t', :'source', overwrite => true);
SELECT test.exists(:'source'), * FROM contents;
SELECT test.sh('rmdir ' || :'far');

-- A failure in a later file leaves the earlier ones.
SELECT put('mixed/a', 90), put('mixed/' || repeat('z', 250), 91) \gset
\set VERBOSITY sqlstate
SELECT hivefdw.load_data('t', '@scratch@/mixed', overwrite => true);
SELECT test.exists('mixed/a'), * FROM contents;
