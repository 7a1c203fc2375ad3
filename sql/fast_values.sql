--
-- Each fast value parser gives what the type's input function gives.
--
\i test/setup.sql

SELECT setseed(0.17);

CREATE FUNCTION pick(VARIADIC choices text[]) RETURNS text VOLATILE
RETURN choices[1 + floor(random() * cardinality(choices))];

CREATE FUNCTION digits(least_count int, most int) RETURNS text VOLATILE
RETURN left((SELECT string_agg(pick('0', '9', floor(random() * 10)::text, floor(random() * 10)::text), '')
             FROM generate_series(1, most)),
            least_count + floor(random() * (most - least_count + 1))::int);

CREATE FUNCTION pair(least_value int, most int) RETURNS text VOLATILE
RETURN to_char(least_value + floor(random() * (most - least_value + 1)), 'FM00');

-- One time in twenty, spoil a character.
CREATE FUNCTION spoiled(value text) RETURNS text VOLATILE
RETURN CASE WHEN random() > 0.05 THEN value
            ELSE overlay(value PLACING pick('z', '/', ':', '-') FROM 1 + floor(random() * length(value))::int) END;

CREATE FUNCTION a_date() RETURNS text VOLATILE
RETURN pick('0001', '1582', '1900', '2000', '2100', '9999', '19' || pair(0, 99), '20' || pair(0, 99))
       || '-' || pick('02', pair(0, 13)) || '-' || pick('29', pair(0, 32));

CREATE FUNCTION a_timestamp() RETURNS text VOLATILE
RETURN a_date() || pick(' ', 'T') || pair(0, 23) || ':' || pair(0, 59) || ':' || pair(0, 59)
       || pick('', '.' || digits(1, 6));

CREATE TABLE spellings AS
SELECT kind, row_number() OVER () AS n, value
FROM (SELECT 'integer' AS kind, spoiled(pick('', '-') || digits(1, pick('4', '9', '21')::int)) AS value
        FROM generate_series(1, 2000)
      UNION ALL
      SELECT 'integer', (sign * 2::numeric ^ bits + step)::numeric(30)::text
        FROM unnest('{-1,1}'::int[]) sign, unnest('{15,31,63,64}'::int[]) bits, generate_series(-1, 1) step
      UNION ALL
      SELECT 'short', spoiled(pick('', '-') || digits(1, 6) || pick('', '.' || digits(1, 5)))
        FROM generate_series(1, 3000)
      UNION ALL
      SELECT 'long', spoiled(pick('', '-') || digits(1, pick('1', '5', '19')::int) || pick('', '.' || digits(1, 19)))
        FROM generate_series(1, 4000)
      UNION ALL
      SELECT 'long', unnest('{NaN,9007199254740993,16777217.0000001,0.1,-0,-0.0,.5,5.,1e3,9999999999999999999}'::text[])
      UNION ALL
      SELECT 'date', a_date() FROM generate_series(1, 2000)
      UNION ALL
      SELECT 'timestamp', a_timestamp() FROM generate_series(1, 2000)
      UNION ALL
      SELECT 'zoned', a_timestamp() || pick('', 'Z', pick('+', '-') || pair(0, 15) || pick('', pick('', ':') || pair(0, 59)))
        FROM generate_series(1, 2000)
      UNION ALL
      SELECT 'boolean', unnest('{t,f,T,F,true,false,TRUE,False,truee,falsehood,x}'::text[])
      UNION ALL
      SELECT 'string', repeat(pick('a', 'é', ' ', 'b c'), floor(random() * 5)::int) || repeat('x', pick('0', '1', '36', '80')::int)
        FROM generate_series(1, 500)) AS generated;

SELECT count(test.write(kind || '/file', lines)) AS files
FROM (SELECT kind, string_agg(n || ',' || value || E'\n', '' ORDER BY n) AS lines
      FROM spellings GROUP BY kind) AS kinds;

-- The binary form, which also tells -0 from 0; NULL for bad input.
CREATE FUNCTION by_input_function(value text, type text) RETURNS bytea
LANGUAGE plpgsql AS $$
DECLARE
    result bytea;
BEGIN
    EXECUTE format('SELECT record_send(ROW(%L::%s))', value, type) INTO result;
    -- A cast cuts a string that input would refuse.
    RETURN CASE WHEN type !~ 'char' OR length(rtrim(value)) <= substring(type FROM '\d+')::int THEN result END;
EXCEPTION WHEN data_exception THEN
    RETURN NULL;
END $$;

CREATE FUNCTION compare(of_kind text, type text, OUT some_good boolean, OUT disagreements text[])
LANGUAGE plpgsql SET client_min_messages = error AS $$
BEGIN
    EXECUTE format($f$CREATE FOREIGN TABLE t (n int, parsed %s) SERVER hive
                      OPTIONS (location %L, delimiter ',', on_error 'set_null')$f$, type, test.path(of_kind));
    SELECT count(parsed) > count(*) / 20,
           array_agg(value) FILTER (WHERE t.n IS NULL OR by_input_function(value, type) IS DISTINCT FROM
                                          CASE WHEN parsed IS NOT NULL THEN record_send(ROW(parsed)) END)
    INTO some_good, disagreements
    FROM spellings LEFT JOIN t USING (n) WHERE kind = of_kind;
    DROP FOREIGN TABLE t;
END $$;

SELECT kind, type, c.*
FROM (VALUES ('integer', '{smallint,integer,bigint,numeric}'::text[]),
             ('short', '{real,float8,numeric,"numeric(15,2)","numeric(5,0)","numeric(18,12)","numeric(38,18)","numeric(100,70)","numeric(6,-2)"}'),
             ('long', '{real,float8,numeric,"numeric(18,4)","numeric(18,18)","numeric(38,10)"}'),
             ('date', '{date}'),
             ('timestamp', '{timestamp,timestamp(3),timestamptz}'),
             ('zoned', '{timestamptz}'),
             ('boolean', '{boolean}'),
             ('string', '{text,varchar(4),char(4),char(40)}')) AS cases (kind, types),
     unnest(types) AS type, compare(kind, type) AS c;

-- A time with no offset is in the session's zone, whether or not that is fixed.
SET TimeZone = 'America/New_York';
SELECT * FROM compare('zoned', 'timestamptz');
SET TimeZone = 'Etc/GMT-3';
SELECT * FROM compare('zoned', 'timestamptz');

-- A UUID with each printable character in each place, against PostgreSQL's reading of it.
INSERT INTO spellings
SELECT 'uuid', row_number() OVER (), value
FROM (SELECT overlay(md5(code::text)::uuid::text PLACING chr(code) FROM place)
        FROM generate_series(33, 126) AS code, generate_series(1, 37) AS place
       WHERE chr(code) <> ','
      UNION ALL
      SELECT unnest(ARRAY[upper(md5('')::uuid::text), md5(''), '{' || md5('')::uuid || '}', repeat('é', 18)])) AS generated (value);
SELECT test.write('uuid/file', string_agg(n || ',' || value || E'\n', '' ORDER BY n)) FROM spellings WHERE kind = 'uuid';
SELECT * FROM compare('uuid', 'uuid');

-- A null marker may look like one.
SELECT test.write('marked/file', E'aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa\n"bbbbbbbb-aaaa-aaaa-aaaa-aaaaaaaaaaaa"\n');
SELECT test.path('marked') AS marked \gset
CREATE FOREIGN TABLE marked (u uuid) SERVER hive
OPTIONS (location :'marked', format 'csv', null_values 'aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa');
SELECT u, u IS NULL AS is_null FROM marked;

-- A batch's strings are checked together.  One bad one is found among 1,000 good ones,
-- wherever it stands and however long it is, and two halves do not make a character.
SELECT count(test.write(format('utf8/%s', name), lines)) AS files
FROM (SELECT name, string_agg(convert_to(n || ',' || repeat('é', n % 30), 'UTF8') || coalesce(bad, '') || '\x0a'::bytea, '' ORDER BY n) AS lines
      FROM (VALUES ('first', 1, '\xff'::bytea), ('middle', 500, '\x00'), ('last', 1000, '\xe2'),
                   ('long', 29, '\x78787878787878787878ff'),
                   ('halves', 60, '\xc30a36302ca9')) AS cases (name, place, bytes),
           generate_series(1, 1000) AS n, LATERAL (SELECT CASE WHEN n = place THEN bytes END) AS spoiled (bad)
      GROUP BY name) AS files;
SELECT test.path('utf8') AS utf8 \gset
CREATE FOREIGN TABLE utf8 (n int, t text, _filename text) SERVER hive
OPTIONS (location :'utf8', delimiter ',', on_error 'set_null');
SET client_min_messages = error;
SELECT substring(_filename FROM '\w+$') AS file, count(*) FILTER (WHERE t = repeat('é', n % 30)) AS good,
       array_agg(n) FILTER (WHERE t IS NULL) AS bad
FROM utf8 GROUP BY 1 ORDER BY 1;
