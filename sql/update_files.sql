\i test/setup.sql

-- What UPDATE and DELETE do to the files.
CREATE FUNCTION contents(tbl text) RETURNS TABLE (file text, content text) BEGIN ATOMIC
    SELECT regexp_replace(path, 'part-hivefdw-[^.]*', 'ours') COLLATE "C",
           CASE WHEN path NOT LIKE '%.gz' THEN
               replace(encode(test.read_bytes(format('warehouse/%s/%s', tbl, path)), 'escape'), E'\n', '/')
           END COLLATE "C"
    FROM test.tree('warehouse/' || tbl) path WHERE path NOT LIKE '%/' ORDER BY 1, 2;
END;
\set VERBOSITY sqlstate

-- Only the files that hold a changed row are replaced.  Their other rows keep
-- their spelling, bad values and extra fields.
CREATE FOREIGN TABLE t (id int, price numeric(4,1), _filename text) SERVER hive OPTIONS (format 'csv');
SELECT test.write('warehouse/t/a.csv', E'01,1.50\n"2",oops\n3,3\n'),
       test.write('warehouse/t/b.csv', E'4,4,extra\n5,5,"more, still"\n'),
       test.write('warehouse/t/c.csv', E'6,6\n');
CREATE TABLE before AS SELECT test.tree('warehouse/t', true);
UPDATE t SET price = 0 WHERE id = 7;
DELETE FROM t USING generate_series(7, 9) i WHERE id = i;
SELECT test.tree('warehouse/t', true) EXCEPT TABLE before;
UPDATE t SET price = price + 1 WHERE id IN (3, 4);
SELECT * FROM contents('t');

-- A bad value stops only a statement that needs it.  An empty file is not kept.
UPDATE t SET id = 20 WHERE id = 2;
BEGIN;
UPDATE t SET price = id WHERE id = 2 RETURNING price;
ROLLBACK;
DELETE FROM t WHERE id IN (2, 5);
SELECT * FROM contents('t');

-- _filename chooses rows, and can be set only to what it is.
UPDATE t SET _filename = 'x' WHERE id = 6;
UPDATE t SET id = 7, _filename = _filename WHERE _filename LIKE '%/c.csv' RETURNING id;
DELETE FROM t WHERE _filename = (SELECT _filename FROM t WHERE id = 1) RETURNING id;

-- Rows that on_error skips stay, and never come first in a file.
CREATE FOREIGN TABLE skips (id int, n int) SERVER hive OPTIONS (format 'csv', on_error 'ignore');
SELECT test.write('warehouse/skips/a.csv', E'1,1\n2\n3,x\n4,4\n5,5,5\n6,6\n7,7\n');
DELETE FROM skips WHERE id = 6;
SELECT * FROM contents('skips');
DELETE FROM skips WHERE id = 1;
SELECT * FROM contents('skips');
UPDATE skips SET n = 0 WHERE id = 7;
SELECT * FROM skips ORDER BY id;
SELECT count(*) FROM hivefdw.errors('skips');

TRUNCATE skips;
SELECT test.write('warehouse/skips/a.csv', E'1,1\n2\n');
DELETE FROM skips;
UPDATE skips SET n = 2;
SELECT * FROM contents('skips');

-- Under set_null they are rows like any other.
ALTER FOREIGN TABLE skips OPTIONS (SET on_error 'set_null');
SELECT test.write('warehouse/skips/b.csv', E'3,3\n4\n5,5\n6,"6\n');
UPDATE skips SET n = 0 WHERE id IN (2, 5);
SELECT * FROM skips ORDER BY id;

-- Copied rows stay under their own header.
CREATE FOREIGN TABLE named (id int, name text) SERVER hive OPTIONS (format 'csv', header 'match');
SELECT test.write('warehouse/named/a.csv', E'\uFEFFName;Other;ID\r\none;x;1\r\ntwo;y;2\r\nName;Other;ID\r\nthree;z;3\r\n');
UPDATE named SET name = 'new' WHERE id = 2;
INSERT INTO named VALUES (4, 'four'), (5, 'five');
UPDATE named SET name = 'newer' WHERE id = 4;
SELECT * FROM contents('named');
SELECT * FROM named ORDER BY id;

CREATE FOREIGN TABLE lines (id int, name text) SERVER hive OPTIONS (format 'json', on_error 'ignore');
SELECT test.write('warehouse/lines/a.json', E'{"id":1}\n{"id":\n{ "other": [], "id": 2 }\n{"id":3}\n');
UPDATE lines SET name = 'x' WHERE id IN (1, 3);
SELECT * FROM contents('lines');

-- A file keeps its encoding and its codec.  Bytes that are not in the encoding
-- cannot be copied.
CREATE FOREIGN TABLE western (id int, name text) SERVER hive OPTIONS (format 'csv', encoding 'WIN1252');
SELECT test.write('warehouse/western/a.csv', '1,caf\351\0122,b\012'::bytea),
       test.write('warehouse/western/b.csv', '3,\201\0124,d\012'::bytea),
       test.write('warehouse/western/c.csv', E'5,e\n6,f\n');
SELECT test.sh('gzip warehouse/western/c.csv');
UPDATE western SET name = U&'\20AC' WHERE id IN (2, 6);
DELETE FROM western WHERE id = 4;
SELECT * FROM contents('western');
SELECT id, ascii(right(name, 1)) FROM western WHERE id <> 3 ORDER BY id;

-- Every writable format, over many batches and splits
CREATE TABLE source AS SELECT i AS id, CASE WHEN i % 7 > 0 THEN repeat('x', i % 9) || i END AS name FROM generate_series(1, 5000) i;
CREATE FUNCTION differences(options text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    count bigint;
BEGIN
    EXECUTE format('CREATE FOREIGN TABLE each%s (id int, name text) SERVER hive OPTIONS (%s)', md5(options), options);
    EXECUTE format('CREATE OR REPLACE VIEW each AS TABLE each%s', md5(options));
    INSERT INTO each TABLE source;
    DELETE FROM each WHERE id % 5 = 0;
    UPDATE each SET name = 'new' WHERE id % 1024 < 2;
    SELECT count(*) INTO count
    FROM each FULL JOIN (SELECT id, CASE WHEN id % 1024 < 2 THEN 'new' ELSE name END AS name FROM source WHERE id % 5 > 0) s USING (id)
    WHERE each IS DISTINCT FROM s;
    RETURN count;
END $$;
SET hivefdw.split_size = 4096;
SELECT options, differences(options) FROM unnest(ARRAY[
    $$format 'text'$$, $$format 'csv', header 'true', footer '1'$$, $$format 'opencsv', null 'NULL'$$,
    $$format 'copy', compression 'zstd'$$, $$format 'json'$$, $$format 'csv', encoding 'UTF-16'$$]) options;

-- A format that cannot be written is refused.
CREATE FOREIGN TABLE logs (id int) SERVER hive OPTIONS (format 'regex', pattern '(\d+)');
SELECT test.write('warehouse/logs/a.log', E'1\n2\n');
\set VERBOSITY default
DELETE FROM logs WHERE id = 1;
