--
-- Format regex: the groups of a pattern are the fields.
--
\i test/setup.sql
\set ECHO none
\i test/read_as.sql
\pset null NULL

CALL over_file($$title
10.0.0.1 [01/May/2024:10:00:00 +0200] "GET /é" 200 512 0.25
# restarted

10.0.0.2 [01/May/2024:10:00:01 +0000] "" 304 -
10.0.0.3 [01/May/2024:10:00:02 +0000] "GET /" 200 x
10.0.0.4 [01/May/2024:10:00:03 +0000] "GET /" 200 1 0.5 more
end
$$, $$host inet, at timestamptz OPTIONS (timestamp_format 'DD/Mon/YYYY:HH24:MI:SS TZHTZM'), request text, status int, size bigint, took numeric$$,
$$format 'regex', pattern '(\S+) \[([^]]*)\] "([^"]*)" (\d{3}) (\S+)(?: (\S+))?', "null" '-', comment '#', header '1', footer '1'$$);
SELECT * FROM t LIMIT 2;
SELECT count(*) FROM t;
SELECT line, reason FROM hivefdw.errors('t');
ALTER FOREIGN TABLE t OPTIONS (ADD on_error 'set_null');
SELECT host, size FROM t;
ALTER FOREIGN TABLE t OPTIONS (SET on_error 'ignore');
SELECT count(*) FROM t;

-- A dot is a character.  Invalid bytes spoil only the value that has them.
CALL over_file('\303\251ab\012x\377c\012'::bytea, 'a text, b text, c text', $$format 'regex', pattern '(.)(.)(.)'$$);
SELECT a, c FROM t;
SELECT b FROM t;
ALTER FOREIGN TABLE t OPTIONS (SET pattern '([éx])(.)(.)');
SELECT a FROM t;
ALTER FOREIGN TABLE t OPTIONS (ADD encoding 'LATIN1', SET pattern '(.+)(.)(.)');
SELECT * FROM t;

-- Header 'true' is checked, and a number is not.
CALL over_file(E'\nn s\n1 a\n', 'n int, s text', $$format 'regex', pattern '(\S+) (\S+)', header 'true'$$);
SELECT * FROM t;
SELECT test.write('t/file', E'1 a\n2 b\n');
SELECT * FROM t;
ALTER FOREIGN TABLE t OPTIONS (SET header '1');
SELECT * FROM t;

-- Each branch must match the whole line.  Further groups are ignored.
CALL over_file(E'ab\na\n', 's text', $$format 'regex', pattern '(a|ab)()'$$);
SELECT * FROM t;
SELECT test.write('t/file', E'ab \n');
SELECT * FROM t;
ALTER FOREIGN TABLE t ADD b int, ADD c int;
SELECT * FROM t;

-- Backtracking is bounded, and can be cancelled.
CALL over_file(E'aaa\n' || repeat('a', 60) || E'b\n', 's text', $$format 'regex', pattern '((?:a+)+)'$$);
SELECT * FROM t;
CALL over_file(repeat('a', 1000000) || 'x', 's text', $$format 'regex', pattern '((?:(?=.*x).)*+)'$$);
SELECT line, reason FROM hivefdw.errors('t');
ALTER FOREIGN TABLE t OPTIONS (SET pattern '((?:a|x)*+)');
SELECT length(s) FROM t;
CALL over_file(repeat(repeat('a', 60) || E'b\n', 1000), 's text', $$format 'regex', pattern '((?:a+)+)', on_error 'ignore'$$);
SET statement_timeout = '100ms';
SELECT count(*) FROM t;
RESET statement_timeout;

-- Splits, workers and ANALYZE.
SELECT string_agg(format('%s=%s', n, repeat('x', n % 9)), E'\r\n') AS content FROM generate_series(1, 5000) AS n \gset
CALL over_file(E'a\nb\n' || :'content', 'n int, s text', $$format 'regex', pattern '(\d+)=(x*)', header '2'$$);
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
SET hivefdw.split_size = 3;
SELECT count(*), sum(n), bool_and(length(s) = n % 9) FROM t;
RESET hivefdw.split_size;
ANALYZE t;
SELECT round(reltuples::int, -3) AS estimate FROM pg_class WHERE oid = 't'::regclass;

ALTER FOREIGN TABLE t OPTIONS (ADD writable 'true');
INSERT INTO t VALUES (1, 'x');
CALL over_file('x'::text, '', $$format 'regex', pattern '(x)'$$);
CREATE FOREIGN TABLE refused (a int) SERVER hive OPTIONS (format 'regex');
CREATE FOREIGN TABLE refused (a int) SERVER hive OPTIONS (format 'regex', pattern '(a');
CREATE FOREIGN TABLE refused (a int) SERVER hive OPTIONS (pattern '(a)');
