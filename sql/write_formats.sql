\i test/setup.sql

CREATE FUNCTION written(tbl text) RETURNS SETOF text BEGIN ATOMIC
    SELECT test.sh(format('cat -v warehouse/%s/part-*', tbl));
END;

-- Values are spelled as Hive reads them, whatever the session's settings.
CREATE TYPE pair AS (a text, b int[]);
CREATE FOREIGN TABLE types (
    b bool, f float8, n numeric(6,2), c char(3), bytes bytea, d date, ts timestamp,
    tz timestamptz, i interval, list text[], p pair,
    m jsonb OPTIONS (hive_type 'map<date,array<int>>')
) SERVER hive OPTIONS (delimiter '|');
SET DateStyle = German;
SET TimeZone = 'Asia/Tokyo';
SET IntervalStyle = sql_standard;
SET extra_float_digits = -10;
INSERT INTO types VALUES
    (true, 0.1::float8 + 0.2, 1.5, 'a', 'bytes', '2024-02-29', '2024-02-29 01:02:03.40',
     '2024-02-29 09:00', '-1 day -2 hours', '{a,NULL,""}', '(a,"{1,2}")', '{"2024-01-01": [1, null]}'),
    (NULL, '-Infinity', 'NaN', '', '', '0001-01-01 BC', 'infinity', NULL, NULL, '{}', NULL, '{}');
RESET ALL;
SELECT written('types');

CREATE FOREIGN TABLE csv ("the id" int, "a,b" text OPTIONS (header_name 'A, B'), list int[])
    SERVER hive OPTIONS (format 'csv', header 'match', comment '2');
INSERT INTO csv VALUES (1, 'plain', '{1}'), (2, E'"a"\n', '{1,2}'), (3, '', '{}'), (NULL, NULL, NULL);
SELECT written('csv');
SELECT count(*) FROM csv;

CREATE FOREIGN TABLE opencsv (a text, b int) SERVER hive OPTIONS (format 'opencsv');
INSERT INTO opencsv VALUES ('say "a\b"', NULL), ('', 1);
SELECT written('opencsv');

-- The marker for NULL is taken literally, though it holds the escape.
CREATE FOREIGN TABLE opencsv_null (a text, b int, c int[]) SERVER hive
    OPTIONS (format 'opencsv', null '\N');
INSERT INTO opencsv_null VALUES (NULL, NULL, NULL), ('\N', 1, '{}'), ('N', 2, '{NULL}');
SELECT a, b, c, num_nulls(a, b, c) FROM opencsv_null;
ALTER FOREIGN TABLE opencsv_null OPTIONS (SET null 'N\');

CREATE FOREIGN TABLE escaped (a text, b text[]) SERVER hive
    OPTIONS (delimiter ',', collection_delimiter ';', escape '\', header 'true', footer '1');
INSERT INTO escaped VALUES (E'a,b;c\r\n', '{"a,b;c",\\N}'), ('\N', NULL);
SELECT written('escaped');

CREATE FOREIGN TABLE german (name text, amount numeric, day date, at timestamp) SERVER hive
    OPTIONS (format 'csv', delimiter ';', encoding 'LATIN1', decimal_separator ',',
             thousands_separator '.', date_format 'DD.MM.YYYY', timestamp_format 'epoch');
INSERT INTO german VALUES ('Grüße', 1234.5, '2024-03-01', '1969-12-31 23:59:59.75');
SELECT written('german');

-- Other programs read what we compress.
CREATE FOREIGN TABLE packed (n int) SERVER hive OPTIONS (compression 'gzip');
INSERT INTO packed SELECT generate_series(1, 100000);
SELECT test.sh('gzip -dc warehouse/packed/part-*.txt.gz | tail -n 1');

-- A value that the format cannot hold is refused.
CREATE FOREIGN TABLE plain (
    s text, list text[], tiny int OPTIONS (hive_type 'tinyint'),
    price numeric OPTIONS (hive_type 'decimal(4,2)'),
    point jsonb OPTIONS (hive_type 'struct<x:int,y:int>'),
    at timestamp OPTIONS (timestamp_format 'YYYY-MM-DD HH24:MI'),
    tz timestamptz OPTIONS (timestamp_format 'YYYY-MM-DD HH24:MI')
) SERVER hive OPTIONS (delimiter ',', trim 'true', null_values 'N/A');
INSERT INTO plain (s) VALUES ('a,b');
INSERT INTO plain (s) VALUES (E'a\nb');
INSERT INTO plain (s) VALUES ('\N');
INSERT INTO plain (s) VALUES ('N/A');
INSERT INTO plain (s) VALUES (' a');
INSERT INTO plain (list) VALUES ('{""}');
INSERT INTO plain (list) VALUES ('{NULL}');
INSERT INTO plain (list) VALUES ('[0:1]={a,b}');
INSERT INTO plain (list) VALUES ('{{a},{b}}');
INSERT INTO plain (tiny) VALUES (128);
INSERT INTO plain (price) VALUES (1.234);
INSERT INTO plain (price) VALUES (100.00);
INSERT INTO plain (point) VALUES ('{"x": 1, "y": 2, "z": 3}');
INSERT INTO plain (point) VALUES ('[1, 2]');
INSERT INTO plain (at) VALUES ('2024-01-01 10:00:01');
INSERT INTO plain (tz) VALUES ('2024-01-01 10:00');
INSERT INTO opencsv VALUES (NULL, 1);
INSERT INTO opencsv VALUES (E'a\nb', 1);
INSERT INTO german (name) VALUES ('日本');
SET hivefdw.max_line_size = '64kB';
INSERT INTO plain (s) VALUES (repeat('x', 70000));
RESET hivefdw.max_line_size;
ALTER FOREIGN TABLE plain OPTIONS (comment '#');
INSERT INTO plain (s) VALUES ('#1');

CREATE FOREIGN TABLE as_hive (d date, n numeric) SERVER hive OPTIONS (on_error 'hive');
INSERT INTO as_hive (d) VALUES ('infinity');
INSERT INTO as_hive (n) VALUES ('NaN');

-- Near misses are not.
INSERT INTO plain (s, list, tiny, price, point, at)
    VALUES ('1#', '{"",""}', -128, 1.5, '{"x": 1, "y": null}', '2024-01-01 10:00');
TABLE plain;

-- Files are UTF-8 whatever the database's encoding.
CREATE DATABASE regress_hive_latin1 ENCODING 'LATIN1' TEMPLATE template0;
\set original :DBNAME
\c regress_hive_latin1
SET client_encoding = UTF8;
CREATE EXTENSION hivefdw;
CREATE SERVER hive FOREIGN DATA WRAPPER hivefdw OPTIONS (warehouse :'warehouse');
CREATE FOREIGN TABLE latin (s text, list text[], p text) SERVER hive OPTIONS (partitioned_by 'p');
INSERT INTO latin VALUES ('é', '{ü,ß}', 'ñ');
TABLE latin;
\c :original
SELECT test.sh('cat -v warehouse/latin/p=ñ/part-*');
