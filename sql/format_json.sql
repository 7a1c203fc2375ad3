--
-- Format json: one object on each line.
--
\i test/setup.sql
\set ECHO none
\i test/every_type.sql
\i test/read_as.sql
\pset null NULL

-- Keys bind by name, in any order and spelling.  An exact one wins.
CALL over_file($${"id":1,"User-Name":"ann","x":{"id":[9,"}"]},"@t":"2024-05-01T10:00:00+02:00"}
 { "user_name" : "b\"\u00e9\ud83d\ude00\/" , "userName" : "no" , "\u0069d" : "2" }

{"userName":"no","id":0,"id":3,"user_name":null}
{}$$, $$id int, user_name text, at timestamptz OPTIONS (header_name '@t'), _filename text$$, $$format 'json'$$);
SELECT id, user_name, at, _filename LIKE '%/t/file' AS named FROM t;
CALL over_file('{"id":1,"userName":"a","UserName":"b"}'::text, 'id int, user_name text', $$format 'json'$$);
SELECT id FROM t;
SELECT * FROM t;

CALL over_file(E'{"old":1}\n{"New":2}\n{"old":3,"new":4}', $$n int OPTIONS (header_name 'new|old')$$, $$format 'json'$$);
SELECT * FROM t LIMIT 2;
SELECT line, reason FROM hivefdw.errors('t');
ALTER FOREIGN TABLE t ADD old int;
SELECT * FROM t;

CREATE FUNCTION json_as(type text, inputs text[], options text DEFAULT '')
RETURNS TABLE (input text, result text, problem text) LANGUAGE plpgsql SET client_min_messages = error AS $$
BEGIN
    FOREACH input IN ARRAY inputs LOOP
        CALL over_file(format('{"v":%s}', input), 'v ' || type, $o$format 'json', on_error 'set_null'$o$ || options);
        SELECT v::text INTO STRICT result FROM t;
        SELECT string_agg(reason, '; ') INTO problem FROM hivefdw.errors('t');
        RETURN NEXT;
    END LOOP;
END $$;
SELECT * FROM json_as('int', ARRAY['1', '"2"', '3.0', '""', '3.5', 'true', '[1]', '1x', '3000000000']);
SELECT * FROM json_as('float8', ARRAY['1e-3', 'NaN', '-Infinity', '"NaN"', '1e999']);
SELECT * FROM json_as('numeric', ARRAY['1.234', '"1.234,5"'], $$, decimal_separator ',', thousands_separator '.'$$);
SELECT * FROM json_as('text', ARRAY['""', '"null"', '1.50', 'false', '{"a": [1]}', '"-"', 'tru', '"\x"', '"\ud83d"', '"\u0000"'], $$, null_values '-'$$);
SELECT * FROM json_as('timestamp', ARRAY['1714557600000', '"1714557600500"'], $$, timestamp_format 'epoch_ms'$$);
SELECT * FROM json_as('jsonb', ARRAY['{"b":1, "a":[true]}', '"x"', 'null', '[1,{"a"}]', '[,1]', '[01]', '"\u0000"', '1e999999']);
SELECT * FROM json_as('int[]', ARRAY['[]', '[1, null,"3"]', '[[1,2],[3,4]]', '[[1],[2,3]]', '[1,[2]]', '[[1],2]', '[[]]', '1', '["x"]']);
SELECT * FROM json_as('jsonb[]', ARRAY['[[1],{"a":2},null]']);
SELECT * FROM json_as('pair[]', ARRAY['[{"S":"a","n":1,"x":[]},{},null]', '[{"n":"x"}]', '[{"N":1,"n ":2}]', '[[]]', '[1]']);
SELECT * FROM json_as('positive', ARRAY['1', '0', 'null']);
SELECT * FROM json_as($$jsonb OPTIONS (hive_type 'struct<userid:int,tags:map<string,array<date>>>')$$,
                      ARRAY['{"userId":"7","other":1}', '{"tags":{"k":["2024-01-02"]}}', '{"tags":[]}']);

-- A bad line is a bad row, whichever columns a query needs.
CALL over_file($${"a":1}
{"a":2,"b":"cut
{"a":3 "b":1}
{"a":4,}
{a:5}
{"a":6}{"a":7}
[{"a":8}]
{"a":[9},"b":1}
{"a":}
{"a":1 1}
x{"a":1}
{"a"}
# it's 5" wide
{"a":"x"}
{"a":10}
$$, 'a int', $$format 'json', comment '#'$$);
SELECT count(*) FROM t;
SELECT * FROM t LIMIT 1;
SELECT line, reason FROM hivefdw.errors('t');
ALTER FOREIGN TABLE t OPTIONS (ADD on_error 'ignore');
SELECT array_agg(a) FROM t;
ALTER FOREIGN TABLE t OPTIONS (SET on_error 'set_null');
SELECT count(*), count(a) FROM t;

-- Bad JSON in a delimited file is an ordinary bad value too.
SELECT * FROM read_as('json', ARRAY['{"a": 1}', '{"a": }', 'NaN']);

-- Every type is written and read back, except what JSON cannot tell apart.
CALL like_every_type('written', $$location '@scratch@/written', mode 'managed', format 'json', compression 'gzip'$$);
INSERT INTO written SELECT * FROM every_type WHERE id < 4;
INSERT INTO written SELECT * FROM every_type WHERE id = 4;
SELECT format('UPDATE every_type SET %I = NULL WHERE id = 4', attname) FROM pg_attribute
WHERE attrelid = 'every_type'::regclass AND atttypid = 'int[]'::regtype \gexec
INSERT INTO written SELECT * FROM every_type WHERE id >= 4;
SELECT FROM hivefdw.compact('written');
SELECT * FROM differences('written');

CREATE FOREIGN TABLE small (id int, s text OPTIONS (header_name 'S"'), f float8, p pair[], j jsonb, day date) SERVER hive
    OPTIONS (location '@scratch@/small', mode 'managed', format 'json', partitioned_by 'day', encoding 'LATIN1');
INSERT INTO small VALUES (1, E'é\n\001', 'NaN', '{"(1,a)"}', '{"k": [1]}', '2024-01-01'), (2, NULL, 0.5, '{}', NULL, '2024-01-01');
SELECT test.sh('iconv -f latin1 -t utf8 small/day=2024-01-01/*.json');
SELECT id, to_json(s), f, p, j, day FROM small;
INSERT INTO small (j) VALUES ('null');
INSERT INTO small (s) VALUES ('€');

-- Members are read on their own, and must be what the whole value would give.
SELECT setseed(0.5);
CREATE FUNCTION pick(VARIADIC choices text[]) RETURNS text VOLATILE
RETURN choices[1 + floor(random() * cardinality(choices))];
CREATE TYPE outer_type AS (price numeric, inner_pair pair, doc jsonb);
CREATE TABLE lines AS
SELECT id, format('{"id":%s,"k%s":0,%s"o":%s,"doc":%s}', id, id, pick('', '"pad":"\\", ', '"pad":"é\",{",'),
                  pick('null', '{}', format('{"price":%s,"inner_pair":{"s":%s,"n":%s},"doc":%s}', id / 8.0, word, id, doc)), doc) AS line
FROM (SELECT id, word, pick('null', '[1]', '"a"', '{"a":1}', format('{"A":0,"a": {"b":0, "b":%s }}', word)) AS doc
      FROM (SELECT id, CASE WHEN id % 2500 = 0 THEN pick('1e3', '-0.0', '[1,  2]')
                            ELSE pick('null', '"x"', '"é\n"', '""', '-0.50', 'true') END AS word
            FROM generate_series(1, 10000) AS id) AS words) AS docs;
SELECT string_agg(line, pick(E'\n', E'\r\n') ORDER BY id) AS content FROM lines \gset
CALL over_file(:'content'::text, 'id int, o outer_type, doc jsonb', $$format 'json'$$);
CREATE TABLE truth AS SELECT r.* FROM lines, json_to_record(line::json) AS r (id int, o outer_type, doc jsonb);
CREATE FUNCTION agrees(expression text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    query text := format('SELECT (%s) AS v, sum(id) FROM %%s GROUP BY 1', expression);
    same boolean;
BEGIN
    EXECUTE format('SELECT (SELECT array_agg(a::text ORDER BY sum, v) FROM (%s) a) = (SELECT array_agg(b::text ORDER BY sum, v) FROM (%s) b)',
                   format(query, 't'), format(query, 'truth')) INTO same;
    RETURN same;
END $$;
SELECT expression, agrees(expression)
FROM unnest(ARRAY['o', '(o).price', '(o).inner_pair', '(o).inner_pair.n', '(o).inner_pair.s', $$(o).doc->'a'->>'b'$$,
                  'doc', $$doc->'a'$$, $$doc->>'a'$$, $$doc->'a'->'b'$$, $$doc->'a'->>'b'$$, $$doc->>'none'$$,
                  $$CASE WHEN doc->'a'->>'b' ~ '^-' THEN (doc->'a'->>'b')::numeric END$$, $$(doc->>'A')::int$$]) AS expression;

SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
SET hivefdw.split_size = 1000;
SET hivefdw.simd = scalar;
SELECT agrees('(o).inner_pair.n');
RESET hivefdw.simd;
RESET hivefdw.split_size;
ANALYZE t;
SELECT round(reltuples::int, -3) AS estimate FROM pg_class WHERE oid = 't'::regclass;

CALL over_file('{"p":{"n":"bad","s":"good"}}'::text, 'p pair', $$format 'json'$$);
SELECT min((p).s) FROM t;
SELECT min((p).n) FROM t;
ALTER FOREIGN TABLE t ALTER p TYPE jsonb;
SELECT min((p->>'n')::int) FROM t;

-- Inference finds the format, and the keys of every file.
SELECT count(test.write(format('logs/day=2024-01-%s/a.json', n), CASE n
    WHEN 10 THEN ''
    WHEN 11 THEN U&'\FEFF' || '{"id":1,"Price":2,"f":1,"ok":true,"at":"2024-01-01T00:00:00Z","zip":"123","o":{},"tags":[],"mixed":1,"nil":null}'
    WHEN 28 THEN '{"id":2,"Price":2.5,"f":1e9,"tags":["a"],"mixed":"x","late key":[1]}'
    ELSE '{"id":3}' END)) FROM generate_series(10, 30) AS n;
CREATE FOREIGN TABLE logs () SERVER hive OPTIONS (location '@scratch@/logs');
SELECT * FROM logs WHERE id < 3 ORDER BY id;
CALL over_file(E'[\n  {"a": 1}\n]\n', '');
CALL over_file(E'{\n  "a": 1\n}\n', '');
CALL over_file(E'{"a","b"}\t1\n{c}\t2\n', '');

CREATE FOREIGN TABLE refused (a int) SERVER hive OPTIONS (format 'json', delimiter ',');
CREATE FOREIGN TABLE refused (a int) SERVER hive OPTIONS (format 'json', header 'true');
