--
-- Format copy: the text of COPY, pg_dump, MySQL, Redshift and ClickHouse.
--
\i test/setup.sql
\set ECHO none
\i test/every_type.sql
\i test/read_as.sql

-- What COPY writes is read unchanged, and the reverse.
SET timezone = 'Europe/Amsterdam';
COPY every_type TO '@scratch@/all.txt';
CALL like_every_type('exported', $$location '@scratch@/all.txt', format 'copy'$$);
SELECT * FROM differences('exported');
COPY every_type TO '@scratch@/piped.txt' (DELIMITER '|', NULL 'nil', HEADER);
CALL like_every_type('piped', $$location '@scratch@/piped.txt', format 'copy', delimiter '|', "null" 'nil', header 'match'$$);
SELECT * FROM differences('piped');

CALL like_every_type('written', $$location '@scratch@/written', mode 'managed', format 'copy'$$);
INSERT INTO written SELECT * FROM every_type WHERE id < 5;
INSERT INTO written SELECT * FROM every_type WHERE id >= 5;
SELECT FROM hivefdw.compact('written');
SELECT * FROM differences('written');
CREATE TABLE loaded (LIKE every_type);
COPY loaded FROM PROGRAM 'cat @scratch@/written/part-*';
SELECT * FROM differences('loaded');
RESET timezone;

-- A value that looks like the marker or like a comment gets an escape.
CREATE FOREIGN TABLE marked (s text, b bool) SERVER hive
    OPTIONS (location '@scratch@/marked', mode 'managed', format 'copy', "null" 'nil', comment '#');
INSERT INTO marked VALUES ('nil', true), (NULL, NULL), (E'#a\tb', false);
SELECT test.sh('cat marked/part-*');
SELECT quote_nullable(s), b FROM marked;

-- MySQL escapes a line break or a tab by a backslash before it, and a CR not at all.
CALL over_file(E'1\tone\\\ntwo\n2\t\\N\n3\ta\r\\\nb\\\tc\\\\\n4\t\\101\\x42\\q\\\\N\r\n5\tx\\\r\ny', 'id int, s text', $$format 'copy'$$);
SELECT id, to_json(s) FROM t;
ALTER FOREIGN TABLE t OPTIONS (ADD footer '1');
SELECT max(id) FROM t;
CALL over_file(E'1\tone\\\ntwo\nx\tthree\n', 'id int, s text', $$format 'copy'$$);
SELECT line, reason FROM hivefdw.errors('t');
CALL over_file(E'1\tone\\', 'id int, s text', $$format 'copy'$$);
SELECT * FROM t;
SELECT * FROM read_as('bytea', ARRAY['abcd', '\\\\x00ff', 'a\\\\000\\\\\\\\', '\\\\9', '\\\\xf'], $$format 'copy'$$);

-- pg_dump ends the data with a marker and empty lines.
CALL over_file(E'a\n\nb\n\\.\n\n\n', 's text', $$format 'copy'$$);
SELECT array_agg(s) FROM t;
CALL over_file(E'\\.\n\n\n', 's text', $$format 'copy'$$);
SELECT count(*) FROM t;

-- A split may begin anywhere in a run of backslashes.
CREATE TABLE truth AS
SELECT id, repeat('\', id % 4) || (ARRAY[E'\n', E'\r\n', E'\n7\t', ''])[id / 4 % 4 + 1] || repeat('\', id % 3) AS s
FROM generate_series(1, 96) AS id;
SELECT string_agg(id || E'\t' || regexp_replace(s, E'\r\n|[\\\\\n\t]', '\\\&', 'g') || E'\n', '') AS content FROM truth \gset
CALL over_file(:'content'::text, 'id int, s text', $$format 'copy'$$);
SELECT format($$SET hivefdw.split_size = %s; SELECT count(*), count(truth.s) FROM t LEFT JOIN truth USING (id, s)$$, size)
FROM unnest('{0,1,2,3,64}'::int[]) AS size \gexec
RESET hivefdw.split_size;

-- Inference knows the format by its escapes.
CALL over_file(E'1\ta\\tb\n2\t\\N\n3\tc:\\\\d\n', '');
TABLE t;
CALL over_file(E'1\tone\\\ntwo\n2\tx\n', '');
CALL over_file(E'1\tc:\\data\n2\tc:\\temp\n', '');
CALL over_file(E'1\tc:\\new\n2\tc:\\temp\n', '');

CREATE FOREIGN TABLE refused (a int) SERVER hive OPTIONS (format 'copy', escape '^');
CREATE FOREIGN TABLE refused (a int) SERVER hive OPTIONS (format 'copy', quote '"');
CREATE FOREIGN TABLE refused (a int) SERVER hive OPTIONS (format 'copy', delimiter 'n');
