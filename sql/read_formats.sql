-- CSV, OpenCSV and text: quoting, escapes, and lines that are not rows.
\i test/setup.sql
\i test/read_as.sql
\set rows 'SELECT to_json(t) FROM t;'

CALL over_file(E'1,"a,b"\n2,"say ""hi"""\n3,"two\r\nlines"\n4,\n5,""\n6,\\N\n7,a"b"c', 'id int, v text', $$format 'csv'$$);
:rows
-- COPY reads the same, except that it drops the quotes within a bare field.
CREATE TABLE copied (id int, v text);
COPY copied FROM '@scratch@/t/file' (FORMAT csv);
(TABLE t EXCEPT ALL TABLE copied) UNION ALL (TABLE copied EXCEPT ALL TABLE t);

CALL over_file(E'1;''a;\\''b''\n2;NULL\n3;''NULL''\n4;\n', 'id int, v text',
    $$format 'csv', delimiter ';', quote '''', escape '\', null 'NULL'$$);
:rows
CALL over_file(E'1,a\n2,"open\n3,c\n', 'id int, v text', $$format 'csv'$$);
:rows
CALL over_file(E'1,12" pipe\n2,14" pipe\n', 'id int, v text', $$format 'csv'$$);
:rows

CALL over_file(E'1,"a,b"\n2,"say \\"hi"""\n3,\n4,\\N\n5,  "padded"\n', 'id int, v text', $$format 'opencsv'$$);
:rows

CALL over_file(E'1,a\\,b\n2,a\\\\\n3,a\\nb\n', 'id int, v text', $$delimiter ',', escape '\'$$);
:rows
CALL over_file(E'1||a|b\n2||\n', 'id int, v text', $$delimiter '||'$$);
:rows
CALL over_file(E'1 GET /a b\n2 PUT\n', 'id int, v text', $$delimiter ' ', last_column_takes_rest 'true'$$);
:rows
CALL over_file(E'1 , a \n2, " b " \n3,  \n', 'id int, v text', $$format 'csv', trim 'true'$$);
:rows

-- Header, footer and comments apply to each file.
CALL over_file(E'Report\nid,v\n1,a\n# no row, "this\n2,b\nTotal,2\n\n', 'id int, v text',
    $$format 'csv', header '2', footer '2', comment '#'$$);
SELECT test.write('t/second', E'Report\nid,v\n3,c\n\nTotal,1'), test.write('t/short', E'Report\n');
:rows
SELECT test.sh('rm t/second t/short');

-- A blank line is a row only where it could be a value.
CALL over_file(E'1,a\n\n   \n2,b\r3,c', 'id int, v text', $$delimiter ','$$);
:rows
CALL over_file(E'a\n\nb\n', 'v text');
:rows

-- The first rows are checked, whichever columns a query reads.
CALL over_file(E'1;a\n2;b\n', 'id text, v text', $$format 'csv'$$);
SELECT count(*) FROM t;
CALL over_file(E'id,v\n1,a\n', 'id text, v text', $$format 'csv'$$);
SELECT count(*) FROM t;
CALL over_file(E'v,id\na,1\n', 'id text, v text', $$format 'csv', header 'true'$$);
SELECT count(*) FROM t;
CALL over_file(E'1,"a"\n', 'id int, v text', $$delimiter ','$$);
:rows
ALTER FOREIGN TABLE t OPTIONS (format 'text');
:rows
CALL over_file(E'1, a\n2, b\n', 'id int, v text', $$format 'csv'$$);
:rows
CALL over_file(E'a,1\nb,2\nTotal,3\n', 'v text, n int', $$format 'csv'$$);
SELECT sum(n) FROM t;
