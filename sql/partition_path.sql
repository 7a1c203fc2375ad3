--
-- Option partition_path: directories that are not named column=value.
--
\i test/setup.sql
\pset format unaligned
\pset tuples_only on
SET datestyle = 'ISO';
CREATE FUNCTION try(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    detail text;
    hint text;
BEGIN
    EXECUTE statement;
    RETURN 'ok';
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
    RETURN replace(concat_ws(' ', SQLERRM, nullif(detail, ''), nullif(hint, '')), test.path(), '');
END $$;
CREATE FUNCTION external(name text, columns text, directory text, options text) RETURNS text
RETURN try(format('CREATE FOREIGN TABLE %I (%s) SERVER hive OPTIONS (location %L, %s)',
                  name, columns, test.path(directory), options));

-- Writing and reading, against a heap table.
CREATE TABLE heap AS
SELECT n, (ARRAY['eu', 'a/b', '_x', NULL])[n % 4 + 1] AS region, date '2023-12-25' + n * 3 AS day
FROM generate_series(0, 39) AS n;
CREATE FOREIGN TABLE t (n int, region text, day date) SERVER hive
    OPTIONS (partitioned_by 'region,day', partition_path '{region}/logs/{day:YYYY/MM/DD}');
INSERT INTO t TABLE heap;
(TABLE t EXCEPT ALL TABLE heap) UNION ALL (TABLE heap EXCEPT ALL TABLE t);
SELECT partition, directory, files FROM hivefdw.partitions('t') WHERE partition ->> 'day' < '2024-01-05';

-- The functions find partitions by their values.
INSERT INTO t VALUES (100, 'eu', '2023-12-25');
SELECT hivefdw.compact('t');
SELECT hivefdw.add_partition('t', '{"region": "us", "day": "2020-02-29"}'), hivefdw.add_partition('t', '{"region": "eu", "day": "2023-12-25"}');
SELECT test.write('in/a.txt', E'200\n');
SELECT hivefdw.load_data('t', test.path('in/a.txt'), overwrite => true, partition => '{"region": "eu", "day": "2023-12-25"}');
SELECT hivefdw.insert_overwrite('t', $$VALUES (300, date '2024-01-06')$$, '{"region": "eu"}');
SELECT hivefdw.truncate_partition('t', '{"day": "2024-01-18"}');
SELECT hivefdw.drop_partition('t', '{"region": null}'), hivefdw.drop_partition('t', '{"day": "2023-12-28"}'), hivefdw.drop_partition('t', '{"day": "1999-01-01"}');
SELECT * FROM t WHERE day < '2024-01-20' ORDER BY day;
SELECT directory FROM hivefdw.partitions('t') WHERE files = 0;
SELECT try($$INSERT INTO t VALUES (1, 'eu', NULL)$$), try($$INSERT INTO t VALUES (1, 'eu', '12024-01-01')$$);

-- A year or a month is not listed if none of its days is wanted.
SELECT count(test.write(path, E'1\n')) FROM unnest('{d/2023/12/31/a,d/2024/04/30/a,d/2024/05/01/a,d/2024/05/02/sub/a}'::text[]) AS path;
SELECT external('d', 'n int, day date', 'd', $$partitioned_by 'day', partition_path '{day:YYYY/MM/DD}'$$),
       external('s', 'n int, day text', 'd', $$partitioned_by 'day', partition_path '{day:YYYY/MM/DD}'$$),
       external('i', 'n int, d int, m int, y int', 'd', $$partitioned_by 'd,m,y', partition_path '{y}/{m:00}/{d:DD}/'$$),
       external('g', 'n int, day date', 'd/**/a', $$partitioned_by 'day', partition_path '{day:YYYY/MM/DD}'$$);
SELECT (SELECT array_agg(day) FROM d), (SELECT array_agg(day) FROM s), (SELECT array_agg(i) FROM i WHERE m = 5), (SELECT array_agg(day) FROM g);
CREATE FOREIGN TABLE inferred () SERVER hive OPTIONS (location :'scratch', partition_path 'd/{day:YYYY/MM/DD}');
SELECT count(*) FROM inferred WHERE day > '2024-01-01';
DROP FOREIGN TABLE inferred;
SELECT count(*) FROM test.sh('chmod 0 d/2023 d/2024/04');
SELECT (SELECT count(*) FROM d WHERE day >= '2024-05-01'), (SELECT count(*) FROM s WHERE day = '2024/05/02');
SELECT try('SELECT FROM d');
SELECT count(*) FROM test.sh('chmod 700 d/2023 d/2024/04');

-- What does not fit is reported.
SELECT test.write('d/2024/5/03/a', E'1\n');
SELECT try('SELECT FROM d');
SELECT count(*) FROM test.sh('mv d/2024/5 d/2024/02; mv d/2024/02/03 d/2024/02/30');
SELECT try('SELECT FROM d');
ALTER FOREIGN TABLE d OPTIONS (on_error 'set_null');
SET client_min_messages = error;
SELECT count(*) FROM d WHERE day IS NULL;
RESET client_min_messages;

-- Other templates.  Each row is written, and must come back.
CREATE FUNCTION round_trip(columns text, template text, row_values text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text := try(format($f$CREATE FOREIGN TABLE r (n int, %s) SERVER hive OPTIONS (partitioned_by %L, partition_path %L);
                                 INSERT INTO r VALUES (1, %s)$f$,
                              columns, regexp_replace(columns, ' \w+(,|$)', '\1', 'g'), template, row_values));
BEGIN
    IF result = 'ok' THEN
        EXECUTE $f$SELECT directory || ' ' || r::text FROM r, hivefdw.partitions('r')$f$ INTO result;
        DROP FOREIGN TABLE r;
    END IF;
    RETURN result;
END $$;
SET timezone = 'Asia/Tokyo';
SELECT template, round_trip(columns, template, row_values) FROM (VALUES
    ('at timestamptz', '{at:YYYY/MM/DD/HH24}', $$'2024-05-01 03:00+09'$$),
    ('at timestamp', '{at:YYYY-MM-DD"T"HH24}', $$'2024-05-01 13:00'$$),
    ('at timestamp', '{at:YYYY/MM/DD}', $$'2024-05-01 13:00'$$),
    ('day date', 'year={day:YYYY}/month={day:MM}/day={day:DD}', $$'2024-05-01'$$),
    ('day date', '{day:YYYY/FMMM/FMDD}', $$'2024-05-01'$$),
    ('day date', '{day:YYYY/Mon}', $$'2024-05-01'$$),
    ('day date', 'dt_{day:YYYYMMDD}/out', $$'2024-05-01'$$),
    ('day text', '{day:YYYY/MM/DD}', $$'2024-05-01'$$),
    ('zone text, day date', '{zone}-{day}', $$'us-east-1', '2024-05-01'$$),
    ('y int, m int', '{y:0000}{m:00}', '2024, 5'),
    ('a text, b text', '{a}-{b}', $$'x-y', 'z'$$),
    ('a text', '{a}', $$'..'$$),
    ('a text', '../{a}', '1'),
    ('a text', '/{a}', '1'),
    ('a text', '{a', '1'),
    ('a text', '${a}', '1'),
    ('a text', '{b}', '1'),
    ('a text', '{a}/{a}', '1'),
    ('a text, b text', '{a}', '1, 2'),
    ('a int', '{a:YYYY/MM}', '1'),
    ('a boolean', '{a:YYYY}', 'true'),
    ('a date', '{a:YYYY/WW}', 'NULL')) AS cases(columns, template, row_values);
