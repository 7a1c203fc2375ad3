-- Files as other programs export them.  Each is read rightly, or refused with
-- a hint that works.
\i test/setup.sql
\i test/read_as.sql
\set rows 'SELECT to_json(t) FROM t;'
\set option 'ALTER FOREIGN TABLE t OPTIONS'

-- No quote is dropped, unless it encloses a field or is doubled within one.
CALL over_file(E'1,The "Red" Door\n2,="007"\n3, "padded" \n', 'id int, v text', $$format 'csv', trim 'false'$$);
:rows
CALL over_file(E'1,"she said \\"no\\" twice"\n2,"6\\""\n3,"a""b"\n', 'id int, v text', $$format 'csv'$$);
SELECT count(*) FROM t;
:option (escape '\');
:rows
CALL over_file(E'1,"Red" Door\n', 'id int, v text', $$format 'csv'$$);
:rows
CALL over_file(E'1,7",9"\n', 'id int, w text, h text', $$format 'csv'$$);
:rows
:option (SET format 'text', delimiter ',');
:rows
CALL over_file(E'1||"a||b"\n2||"c" d\n', 'id int, v text', $$format 'csv', delimiter '||', on_error 'ignore'$$);
:rows
CALL over_file(E'1,"a","b"\n2,c,"d"\n', 'id int, v text', $$format 'csv', last_column_takes_rest 'true'$$);
:rows
CALL over_file(E'id,v\n1,"she said \\"no\\", twice"\n2,plain\n', '');
:rows
CALL over_file(E'id,v\n1,"she said \\"no\\""\n2,plain\n', '', $$escape '\'$$);
:rows
CALL over_file(E'id,trace\n' || repeat(E'1,"failed\n' || repeat(E'\tin frame\n', 20) || E'"\n', 2), '');
SELECT count(*) FROM t;

-- In format text, an escape is decoded or refused, but never just dropped.
SELECT * FROM read_as('text', ARRAY['a\\tb', 'a\\,b', 'C:\\data', 'a\\0'], $$escape '\'$$);
SELECT * FROM read_as('text', ARRAY['a\\tb', 'C:\\data'], $$escape '\', on_error 'hive'$$);
SELECT * FROM read_as('text', ARRAY['true', '\\true'], $$escape '\', null 'true'$$);
CALL over_file(E'1\tone\\\ntwo\n', 'id int, v text', $$delimiter '\t', escape '\'$$);
SELECT count(*) FROM t;
:option (format 'copy', DROP escape);
:rows

-- A header that is 'true' is checked.  A number, or 'false', is believed.
CALL over_file(E'1,10\n2,20\n', 'a int, b int', $$format 'csv', header 'true'$$);
:rows
:option (SET header '1');
:rows
CALL over_file(E'\n1,10\n', 'a int, b int', $$format 'csv', header '1'$$);
:rows
CALL over_file(E'a,b\nx,y\n', 'a text, b text', $$format 'csv'$$);
:rows
:option (header 'false');
:rows
CALL over_file(E'region,2023,2024\nEast,1,2\n', 'region text, old int, new int', $$format 'csv', header 'true'$$);
:rows
CALL over_file(E'"x","y"\n"r1",1,2\n', 'x int, y int', $$format 'csv', header 'true'$$);
:rows
CALL over_file(E'"x","y"\n"r1",1,2\n', 'name text, x int, y int', $$format 'csv', header 'true'$$);
:rows
:option (SET header '1');
:rows
CALL over_file(E'sep=,\nkind,shade\nash,grey\n', '', $$header 'true'$$);
:rows
CALL over_file(E'a,b\n--,--\n1,2\n\n(1 row)\n', 'a int, b int', $$format 'csv', header '2', footer '2'$$);
:rows
CALL over_file(E'a,1\nTotal,1\n\n', 'a text, b int', $$format 'csv', footer '1'$$);
:rows
CALL over_file(E'Stock,\n,\nkind,n\nash,1\n', 'kind text, n int', $$format 'csv', header 'true'$$);
SELECT count(*) FROM t;
CALL over_file(E'kind,weight\n,kg\nash,1\nyew,2\n', '');

-- A total may have notes below it, or a label that only its sums explain.
\set items 'Item,Amount\nA,10\nB,20\nC,5\n'
\set stock '''item text, amount int'', $$format ''csv'', header ''match''$$'
\set sum 'SELECT sum(amount) FROM t;'
CALL over_file(:'items' || E'Total (3 items),35\n\nMade by X,\n', :stock);
:sum
:option (footer '1');
:sum
:option (SET footer '3');
:sum
CALL over_file(:'items' || E',35\n', :stock);
:sum
CALL over_file(:'items' || E'Total sales,35\n', :stock);
:sum
SELECT test.write('t/second', :'items');
:option (comment 'Total sales,');
:sum
SELECT test.sh('rm t/second');
CALL over_file(:'items' || E'Total Recall,12\n', :stock);
:sum
CALL over_file(E'Item,Amount\nA,1\nB,2\n,3\n', :stock);
:sum

-- Files that were joined repeat their header.  In our own, that is a row.
CALL over_file(E'kind,shade\nash,grey\nkind,shade\nkind,shades\n\uFEFFkind,shade\nyew,red\n',
    'kind text, shade text', $$format 'csv', header 'true'$$);
:rows
:option (SET header 'match');
:rows
CREATE FOREIGN TABLE own (kind text, shade text) SERVER hive OPTIONS (format 'csv', header 'match');
INSERT INTO own VALUES ('kind', 'shade'), (NULL, NULL);
TABLE own;

-- A line of delimiters is COPY's row of NULLs, or a spreadsheet's empty row.
CALL over_file(E'a,b\n,\n1,2\n,\n,\n3,\n', 'a int, b int', $$format 'csv', header 'match'$$);
:rows
CALL over_file(E'a,b\r\n1,2\r\n,\r\n3,4\r\n,\r\n', 'a int, b int', $$format 'csv', header 'match'$$);
:rows
CALL over_file(E'a,b\n1,2\n,\n', 'a int, b int', $$format 'csv', header 'match'$$);
:rows
:option (empty_rows 'keep');
:rows
:option (SET empty_rows 'skip');
:rows
CALL over_file(E'a,b\n1,2\n' || repeat(E',\n', 100000) || E'3,4\n' || repeat(E',\n', 100000),
    'a int, b int', $$format 'csv', header 'match'$$);
SELECT count(*), sum(a) FROM t;
SET hivefdw.split_size = 9999;
SELECT count(*), sum(a) FROM t;
RESET hivefdw.split_size;

-- What lies beside the data is not taken for rows.
CALL over_file(E'x|y\n', 'a text, b text', $$delimiter '|'$$);
SELECT test.write('t/manifest', text '{"entries": [{"url": "x|y", "size": "1|2"}]}');
SELECT count(*) FROM t;
SELECT test.write('t/manifest', text 'd41d8cd98f00b204e9800998ecf8427e  file');
SELECT count(*) FROM t;
SELECT test.sh('mv t/manifest t/_manifest');
SELECT count(*) FROM t;
CALL over_file(E'1\n2\n', 'a int, b text', $$delimiter '|'$$);
:rows

-- Runs of spaces.
CALL over_file(E'2001   7  1.5\n  2002 11 22.25  \n\n2003 1 3\r\n', 'y int, m int, v numeric', $$delimiter ' '$$);
:rows
:option (merge_delimiters 'true');
:rows
CALL over_file(E'Apr 30 up  and running\nMay  1 down\n', 'month text, day int, message text',
    $$delimiter ' ', last_column_takes_rest 'true'$$);
SELECT count(*) FROM t;
:option (merge_delimiters 'true');
:rows
CALL over_file(E'NAME    SIZE\n"a  b"     1\n""         2\n', 'size int, name text',
    $$format 'csv', delimiter ' ', merge_delimiters 'true', header 'match'$$);
:rows
CREATE FOREIGN TABLE spaced (a text, b text) SERVER hive OPTIONS (delimiter ' ', merge_delimiters 'true');
INSERT INTO spaced VALUES ('', 'x');
INSERT INTO spaced VALUES (NULL, 'x');
TABLE spaced;
CREATE FOREIGN TABLE commas (a text) SERVER hive OPTIONS (delimiter ',', merge_delimiters 'true');

-- Names from a #Fields line, which may come again but must not change.
\set directives '#Version: 1.0\n#Fields: date sc-status cs(Host)\n'
CALL over_file(:'directives' || E'2024-02-03\t200\ta b\n' || :'directives' || E'2024-02-04\t-\tc\n', '');
:rows
CALL over_file(:'directives' || E'2024-02-03 200 a\n#Fields: date cs(Host) sc-status\n2024-02-04 b 404\n',
    'cs_host text, date date', $$header 'match', on_error 'ignore'$$);
SELECT to_json(t) FROM t LIMIT 1;
:rows

-- A column may have several names.
CALL over_file(E'qty,x\n1,2\n', $$n int OPTIONS (header_name 'amount | QTY'), x int$$, $$format 'csv', header 'match'$$);
SELECT test.write('t/later', E'x,Amount\n4,3\n');
:rows

-- Inference keeps the first row, and finds the columns of later files.
SELECT test.write('t/later', E'x,z,qty\n4,2024-01-02,3\n');
CALL over_file(E'qty,x,y\n1,2,true\n', '');
:rows
SELECT test.write('t/later', E'3,4,5\n');
CALL over_file(E'1,2\n', '');
:rows
SELECT test.sh('rm t/later');
CALL over_file(E'B1,NaN\nB2,1.5\nB3,2.5\n', '');
CALL over_file(E'B1,NULL,7\nB2,1,8\nB3,2,9\n', '');

-- Inference loses no digit and no NULL, and can read the keys that it finds.
CALL over_file(E'a,b,c\n9007199254740993,12345678901234567.89,0.30000000000000004\n1e-07,0E-8,1.000000000000000056e-01\n', '');
:rows
CALL over_file(E'id,v\n1,\n2,\\N\n3,""\n', '');
:rows
CALL over_file(E'{"a":1,"a|b":2}\n', '');
:rows

-- MySQL escapes a line end within quotes.
CALL over_file(E'1,"one\\\ntwo"\n2,"one\\\\\ntwo"\n', 'id int, v text', $$format 'csv', escape '\'$$);
:rows

-- A manifest is JSON too.  A file that only has such a name is read.
SELECT test.write('t/part_manifest', E'{"entries":[{"url":"x"}]}\n');
CALL over_file(E'{"shipId":1}\n', 'ship_id int', $$format 'json'$$);
SELECT count(*) FROM t;
SELECT test.write('t/part_manifest', E'{"shipId":2}\n');
:rows
CALL over_file(E'1|x\n2|y\n', '');
SELECT test.sh('rm t/part_manifest');

-- char(n) pads each value, so a batch of wide ones must have few rows.
CALL over_file(repeat(E'x\n', 3000), 'v char(300000)');
BEGIN;
DECLARE wide CURSOR FOR SELECT v FROM t;
MOVE 2000 IN wide;
SELECT sum(total_bytes) < 50e6 AS is_small FROM pg_backend_memory_contexts;
COMMIT;
