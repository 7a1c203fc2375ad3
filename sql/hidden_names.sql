--
-- Which names are no files of a table, and which only look that way.
--
\i test/setup.sql
\pset format unaligned
\pset tuples_only on
SELECT count(test.write(path, content)) FROM (VALUES
    ('u/_dt=1/a.csv', E'id,q\n1,2\n'), ('u/_dt=2/a.csv', E'id,q\n3,4\n'), ('u/_tmp._dt=3/a.csv', E'id,q\n5,6\n'),
    ('u/_dt=2/b.csv._COPYING_', E'id,q\n7,'), ('u/_dt=1_$folder$', ''),
    ('f/y=1/a.csv', E'id,q\n1,2\n'), ('f/y=1_$folder$', ''), ('f/done', ''), ('f/_y=2/a.csv', E'id,q\n3,4\n'),
    ('f/y=1/sub_$folder$', '')) AS files(path, content);
SELECT test.path('u') AS u, test.path('u/*/*.csv*') AS glob, test.path('f') AS f \gset

-- An underscore does not hide the directories of a column that has it in its name.
CREATE FOREIGN TABLE u () SERVER hive OPTIONS (location :'u');
TABLE u;
CREATE FOREIGN TABLE globbed () SERVER hive OPTIONS (location :'glob');
TABLE globbed;
CREATE FOREIGN TABLE forgotten (id int, q int) SERVER hive OPTIONS (location :'u', format 'csv', header 'true');
DO $$ BEGIN PERFORM FROM forgotten; EXCEPTION WHEN OTHERS THEN RAISE '%', replace(SQLERRM, test.path(), ''); END $$;
DROP FOREIGN TABLE globbed, forgotten;

-- It still hides any other partition, and empty files do not stop inference.
CREATE FOREIGN TABLE f () SERVER hive OPTIONS (location :'f');
TABLE f;
SELECT replace(path, test.path(), '') FROM hivefdw.files('f');

-- Such directories are changed like any others, and a file that is being copied stays.
ALTER FOREIGN TABLE u OPTIONS (mode 'managed');
SELECT test.write('u/_dt=1/b.csv', E'id,q\n8,9\n');
SELECT hivefdw.compact('u');
SELECT hivefdw.insert_overwrite('u', 'SELECT 10, 11', '{"_dt": 2}');
SELECT * FROM u ORDER BY id;
SELECT test.exists('u/_dt=2/b.csv._COPYING_');
SELECT hivefdw.drop_partition('u', '{"_dt": 1}');
SELECT test.write('u/_dt=4/a.csv', E'id,q\n1,2\n');
TRUNCATE u;
SELECT count(*), test.exists('u/_dt=1'), test.exists('u/_dt=4') FROM u;

SELECT test.write('in/a.csv', E'id,q\n1,2\n'), test.write('in/b.csv._COPYING_', E'id,q\n1,');
SELECT hivefdw.load_data('u', test.path('in'), partition => '{"_dt": 5}');
SELECT test.tree('in');
