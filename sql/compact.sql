\i test/setup.sql

-- Each file's name, without its unique part, and its bytes.
CREATE FUNCTION contents(tbl text) RETURNS TABLE (file text, content text) BEGIN ATOMIC
    SELECT regexp_replace(path, 'part-hivefdw-[^.]*', 'ours') COLLATE "C",
           CASE WHEN path NOT LIKE '%.gz' THEN
               replace(encode(test.read_bytes(format('warehouse/%s/%s', tbl, path)), 'escape'), E'\n', '/')
           END COLLATE "C"
    FROM test.tree('warehouse/' || tbl) path WHERE path NOT LIKE '%/' ORDER BY 1, 2;
END;

-- Files are merged within each partition, also those of this transaction.
CREATE FOREIGN TABLE t (id int, p text) SERVER hive OPTIONS (partitioned_by 'p');
INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c');
INSERT INTO t VALUES (4, 'a'), (5, 'b');
BEGIN;
SELECT hivefdw.compact('t');
SELECT count(*) FROM t;
ROLLBACK;
SELECT * FROM contents('t');
BEGIN;
INSERT INTO t VALUES (6, 'a');
SELECT hivefdw.compact('t');
COMMIT;
SELECT * FROM contents('t');
SELECT hivefdw.compact('t');

-- Bad values, extra fields and spellings survive.  Files of another width are
-- kept apart, and one with a bad row is left alone.
CREATE FOREIGN TABLE mixed (id int, price numeric(4,1)) SERVER hive
    OPTIONS (format 'csv', header '1', footer '1', on_error 'ignore');
SELECT count(test.write('warehouse/mixed/' || name, 'id,price' || E'\n' || body || E'\nend\n'))
FROM (VALUES ('a.csv', E'1,1.25\r\n\r\nbad,"2"'), ('b.csv', '003,'),
             ('c.csv', '4,4,extra'), ('d.csv', E'5,5,"more\nlines"'),
             ('e.csv', E'6,6\n7')) files(name, body);
CREATE TABLE earlier AS TABLE mixed;
SELECT hivefdw.compact('mixed');
SELECT * FROM contents('mixed');
(TABLE mixed EXCEPT ALL TABLE earlier) UNION ALL (TABLE earlier EXCEPT ALL TABLE mixed);

-- So are files with other headers, or another use of a trailing delimiter.
CREATE FOREIGN TABLE matched (a int, b int) SERVER hive OPTIONS (format 'csv', header 'match');
SELECT count(test.write('warehouse/matched/' || name, body))
FROM (VALUES ('1.csv', E'a,b\n1,2'), ('2.csv', E'Title\na,b\n1,2\n,\n'),
             ('3.csv', E'B;A\n2;1'), ('4.csv', E'B;A\n2;1'),
             ('5.csv', E'a,b\n1,2,')) files(name, body);
SELECT hivefdw.compact('matched');
SELECT * FROM contents('matched');
SELECT a, b, count(*) FROM matched GROUP BY a, b;

-- Files keep their codec, unless the table names one.
CREATE FOREIGN TABLE packed (id int) SERVER hive;
SELECT test.sh('cd warehouse/packed; for n in 1 2; do echo $n | gzip >$n.gz; echo 1$n >$n.txt; done');
SELECT hivefdw.compact('packed');
SELECT * FROM contents('packed');
ALTER FOREIGN TABLE packed OPTIONS (compression 'gzip');
SELECT hivefdw.compact('packed');
SELECT * FROM contents('packed');
SELECT id FROM packed ORDER BY id;

-- Bytes that are invalid in the table's encoding stay where they are.
CREATE FOREIGN TABLE encoded (s text) SERVER hive OPTIONS (encoding 'WIN1252');
SELECT count(test.write('warehouse/encoded/' || name, body))
FROM (VALUES ('a', '\xe9'::bytea), ('b', '\xfc'), ('c', '\x81')) files(name, body);
SELECT hivefdw.compact('encoded');
SELECT * FROM contents('encoded');

-- A file that does not fit the table is an error, not hidden in a merged one.
CREATE FOREIGN TABLE misfit (a text, b text) SERVER hive;
SELECT count(test.write('warehouse/misfit/' || name, E'1,2\n3,4\n')) FROM unnest('{a,b}'::text[]) name;
SELECT hivefdw.compact('misfit');

-- Progress can be seen meanwhile; here, whenever a file's first row is tested for being a header.
CREATE FUNCTION show_progress() RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    state text;
BEGIN
    PERFORM pg_stat_clear_snapshot();
    SELECT format('%s: %s of %s bytes, %s rows', relid::regclass, bytes_processed, bytes_total, tuples_processed)
    INTO state FROM pg_stat_progress_copy WHERE pid = pg_backend_pid() AND bytes_total > 0;
    IF FOUND THEN
        RAISE NOTICE '%', state;
    END IF;
    RETURN true;
END $$;
CREATE DOMAIN spy AS boolean CHECK (show_progress());
CREATE FOREIGN TABLE watched (flag spy) SERVER hive;
SELECT test.write('warehouse/watched/a', E't\n'), test.write('warehouse/watched/b', E'f\n') \gset
SELECT hivefdw.compact('watched');
SELECT count(*) FROM pg_stat_progress_copy WHERE pid = pg_backend_pid();

-- Only the owner of a managed table may.
CREATE FOREIGN TABLE outside (id int) SERVER hive OPTIONS (location '@scratch@', writable 'true');
SELECT hivefdw.compact('outside');
SELECT hivefdw.compact('earlier');
CREATE ROLE regress_compactor;
GRANT ALL ON t TO regress_compactor;
SET ROLE regress_compactor;
SELECT hivefdw.compact('t');
