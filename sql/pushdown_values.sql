-- Answers at the edges.  test/t/pushdown.pl compares many more with a heap.
\i test/setup.sql
\i test/pushdown.sql

-- No rows, and only NULLs
SELECT test.twins('empty', 'i int, n numeric, f float8, t text', 'SELECT 1, 1, 1, 1 WHERE false');
SELECT count(*), count(DISTINCT i), sum(i), avg(n), stddev(f), min(t), bool_or(i > 0) FROM empty;
SELECT i, count(*) FROM empty GROUP BY i;
SELECT test.twins('nulls', 'i int, j bigint, t text', $$VALUES (NULL, NULL, NULL), (0, NULL, ''), (NULL, 0, NULL), (NULL, NULL, NULL)$$);
SELECT i, j, t IS NULL AS no_text, count(*), count(i), sum(j) FROM nulls GROUP BY i, j, t ORDER BY 1, 2;
SELECT count(*) FILTER (WHERE i NOT IN (1, NULL)) AS never, count(*) FILTER (WHERE i IN (0, NULL)) AS once,
       count(*) FILTER (WHERE i <> ALL ('{}')) AS always
FROM nulls;

-- A numeric keeps the scale that PostgreSQL gives it.
SELECT test.twins('scales', 'n numeric, m numeric(6,2)', 'VALUES (1.0, 1), (1.000, 2.5), (1, 0.01), (-2.50, NULL)');
SELECT sum(n), avg(n), sum(n * m), sum(n + m), max(n), sum(CASE WHEN m > 2 THEN m ELSE 0 END),
       sum(CASE WHEN m > 9 THEN m ELSE 0 END), sum(round(n, 5)), sum(m / 3)
FROM scales;
SELECT m, max(n + m), max(m - n), max(n * m), max(-n) FROM scales GROUP BY m ORDER BY m;
SELECT n, count(*), count(DISTINCT n) FROM scales GROUP BY n ORDER BY n;
SELECT count(DISTINCT CASE WHEN m > 2 THEN round(n, 300) ELSE n END) AS values,
       count(*) FILTER (WHERE n IN (round(1, 300), 7)) AS ones
FROM scales;

-- Sums and products that 64 bits cannot hold, and values that are not finite
SELECT test.twins('large', 'i bigint, n numeric',
    'SELECT 9223372036854775807 - i, 999999999999999.999 FROM generate_series(1, 3000) AS i');
SELECT sum(i), avg(i), sum(n), sum(n * n), max(n * i) FROM large;
SELECT test.twins('extremes', 'i bigint', 'VALUES (9223372036854775806), (NULL), (0), (NULL), (-9223372036854775807 - 1)');
SELECT i, count(*) FROM extremes GROUP BY i ORDER BY i;

-- The scale of a quotient depends on the first digits of both operands.
SELECT test.twins('operands', 'id int, a numeric, b numeric', $$
    SELECT row_number() OVER (), a, b
    FROM unnest('{0,0.00007,0.0001,0.5,1,-3,9999,10000,10001.5,-99999999.99,123456789012}'::numeric[]) AS a,
         unnest('{0.0003,0.01,1,2,-7,9999,10000,20000.000,100000001}'::numeric[]) AS b$$);
SELECT test.same('SELECT id, max(a / b), sum(a / b), max(round(a / b, 2)) FROM operands GROUP BY id'),
       test.same('SELECT sum(a / b), avg(a / b * b - a) FROM operands'),
       bool_and(test.same(format('SELECT max(a / b) FROM operands WHERE id = %s', id)) = '1 rows') AS each_alone
FROM heap.operands;
-- Numerics of all sizes sort right, also where batches hold them in different forms.
SELECT test.twins('sizes', 'id int, n numeric', $$
    SELECT i, CASE WHEN i > 2048 THEN (sign * 9.87654321098765432 || 'e' || i % 601 - 300)::numeric
                   WHEN i > 1024 THEN sign * i * 1e14 + i % 3 ELSE sign * i * 0.00001 END
    FROM generate_series(1, 3000) AS i, LATERAL (SELECT i % 2 * 2 - 1 AS sign) AS s ORDER BY i % 4 = 0, i$$);
SELECT bool_and(test.same(format('SELECT id FROM sizes WHERE %s ORDER BY n %s, id LIMIT %s', condition, direction, count))
                = count || ' rows') AS top,
       bool_and(test.same(format('SELECT min(n), max(n), min(n / 3), max(n / 3) FROM sizes WHERE %s', condition))
                = '1 rows') AS extremes
FROM unnest('{true,n > 0,n < 0,abs(n) < 1,abs(n) < 1e18}'::text[]) AS condition,
     unnest('{ASC,DESC}'::text[]) AS direction, unnest('{5,700}'::int[]) AS count;
SELECT test.twins('odd', 'k int, n numeric, f float8', $$VALUES
    (1, 'NaN'::numeric, 'NaN'::float8), (1, 1, 1), (2, 'Infinity', 'Infinity'), (2, 1e30, 1),
    (3, 'Infinity', 'Infinity'), (3, '-Infinity', '-Infinity'), (4, 0, '-0'), (4, 0.00, '-0')$$);
SELECT k, sum(n), avg(n), min(n), max(n), sum(f), avg(f), var_pop(f), min(f), max(f) FROM odd GROUP BY k ORDER BY k;
SELECT f, count(*) FROM odd WHERE f >= 0 GROUP BY f ORDER BY f;
SELECT n FROM odd ORDER BY n DESC LIMIT 4;

-- A column against a constant that it can hold, that lies between two of its values, or beyond all.
SELECT test.twins('bounds', 'i bigint, s smallint, n numeric(6,2), d date, t timestamp, z timestamptz', $$VALUES
    (-9223372036854775807 - 1, -32768, -9999.99, '-infinity'::date, '-infinity'::timestamp, '-infinity'::timestamptz),
    (-1, -1, -0.02, '1999-12-30', '1999-12-30 23:59:59.999999', '1999-12-30 23:59:59.999999'),
    (0, 0, -0.01, '1999-12-31', '1999-12-31', '1999-12-31'),
    (NULL, NULL, NULL, NULL, NULL, NULL),
    (1, 1, 0, '2000-01-01', '2000-01-01', '2000-01-01'),
    (2, 2, 0.01, '2000-01-02', '2000-01-01 00:00:00.000001', '2000-01-01 00:00:00.000001'),
    (3, 3, 1, '400000-01-01', '294276-12-31', '2000-01-02'),
    (9223372036854775807, 32767, 9999.99, 'infinity', 'infinity', 'infinity')$$);
SELECT name, count(*) AS filters,
       array_agg(filter) FILTER (WHERE 'DIFFERENT' IN (test.same('SELECT i FROM bounds WHERE ' || filter),
                                                       test.same('SELECT sum(i), count(*) FROM bounds WHERE ' || filter))) AS wrong
FROM (VALUES ('{i,s}'::text[], '{bigint}'::text[], '{-9223372036854775808,-1,0,2,40000,9223372036854775807}'::text[]),
             ('{n}', '{numeric}', '{-0.015,-0.01,-0.001,0,0.005,1,0.000000000000000001,1e17,1e30,NaN}'),
             ('{d,t,z}', '{date,timestamp,timestamptz}',
              '{-infinity,1999-12-30 12:00,1999-12-31,2000-01-01,2000-01-01 00:00:00.000001,294276-12-30,infinity}'),
             ('{d,t,z}', '{date}', '{294277-01-02,400000-01-01}')) AS cases (names, types, constants),
     unnest(names) AS name, unnest(types) AS type, unnest(constants) AS constant, unnest('{=,<>,<,<=,>,>=}'::text[]) AS operator,
     format('%s %s %L::%s', name, operator, constant, type) AS filter
GROUP BY name ORDER BY name;
SET plan_cache_mode = force_generic_plan;
PREPARE below(int) AS SELECT count(*) FROM bounds WHERE s < $1;
EXECUTE below(1);
EXECUTE below(NULL);
RESET plan_cache_mode;

-- Errors are PostgreSQL's, and only for rows that reach the expression.
SELECT test.twins('risky', 'id int, i int, s smallint, f float8, t text',
    $$VALUES (1, 5, 1, 1, '7'), (2, 0, 32767, 1e300, 'x'), (3, 2147483647, 2, 1e308, '9')$$);
SELECT sum(10 / i) FROM risky;
SELECT sum(10.0 / i) FROM risky;
SELECT sum(i + 1) FROM risky;
SELECT max(s + s) FROM risky;
SELECT max(f * f) FROM risky;
SELECT sum(f + 7e307) FROM risky;
SELECT avg(f) FROM risky;
SELECT max(i::numeric(5,1)) FROM risky;
SELECT sum(t::int) FROM risky;
SELECT 10 / i FROM risky ORDER BY id LIMIT 1;
SELECT sum(10 / i) AS filtered, sum(t::int) AS cast FROM risky WHERE i <> 0;
SELECT sum(10 / i) FILTER (WHERE i <> 0) AS filter, sum(CASE WHEN i = 0 THEN 0 ELSE 10 / i END) AS case,
       count(*) FILTER (WHERE i = 0 OR 10 / i > 1) AS or, sum(coalesce(id, 1 / i)) AS coalesce
FROM risky;

-- A bad value is an error only if it is needed.
SELECT test.write('bad/data', (SELECT string_agg(i || ',' || CASE i WHEN 700 THEN 'oops' ELSE i::text END, E'\n')
                               FROM generate_series(1, 900) AS i));
CREATE FOREIGN TABLE bad (id int, amount int) SERVER hive OPTIONS (location '@scratch@/bad', delimiter ',');
SELECT sum(amount) FROM bad WHERE id <> 700;
SELECT count(*) FROM (SELECT amount FROM bad WHERE md5(id::text) < '0001' OFFSET 0) AS none;
SELECT * FROM bad ORDER BY id DESC LIMIT 1;
\set VERBOSITY sqlstate
SELECT sum(amount) FROM bad;
\set VERBOSITY default

-- A query that stops early does not fail on the rows that it never gets to ...
SELECT * FROM bad OFFSET 697 LIMIT 2;
SELECT * FROM bad WHERE amount > 697 LIMIT 2;
SELECT id FROM risky WHERE 10 / i > 0 LIMIT 1;
SELECT EXISTS (SELECT FROM risky WHERE t::int > 0);
SELECT id FROM risky WHERE id = 1 OR id = (SELECT min(10 / i) FROM heap.risky) LIMIT 1;
SELECT id FROM risky WHERE id = 1 OR id = (SELECT 1) / (SELECT 0) LIMIT 1;
BEGIN;
DECLARE c CURSOR FOR SELECT id FROM risky WHERE 10 / i >= 0;
FETCH c;
FETCH c;
ROLLBACK;

-- ... nor does it call volatile functions for them.
CREATE SEQUENCE calls;
SELECT id, nextval('calls') FROM bad WHERE nextval('calls') > 2 LIMIT 2;
SELECT currval('calls');

-- Padding does not count in character(n), and long keys differ at their ends.
SELECT test.twins('strings', 'c char(4), t text', $$VALUES
    ('a', 'a rather long key, number 1'), ('a ', 'a rather long key, number 2'),
    ('é', 'a rather long key, number 1'), (' a', 'ÀÉ 100%')$$);
SELECT c, count(*), count(DISTINCT t), max(length(t)) FROM strings GROUP BY c ORDER BY c;
SELECT count(*) FILTER (WHERE c = 'a') AS equal, count(*) FILTER (WHERE c LIKE 'a') AS padded,
       count(*) FILTER (WHERE t LIKE '%0\%') AS escaped, count(*) FILTER (WHERE t LIKE '__ %') AS any_character
FROM strings;

-- The hour that comes twice
SELECT test.twins('autumn', 'at timestamptz',
    $$SELECT generate_series(timestamptz '2024-11-03 03:30Z', '2024-11-03 07:30Z', '30 min')$$);
SET timezone = 'America/New_York';
SELECT date_trunc('hour', at), min(date_trunc('day', at)), min(extract(hour FROM at)), count(*)
FROM autumn GROUP BY 1 ORDER BY 1;
RESET timezone;

-- Generated expressions, very deep and very long
SELECT test.same('SELECT sum(k' || repeat(' + k', 1500) || ') FROM odd') AS deep,
       test.same('SELECT count(*) FROM odd WHERE k = 1' || string_agg(' OR k - ' || i || ' = 0', '')) AS long,
       test.same('SELECT count(*) FROM odd WHERE n IN (1' || string_agg(', ' || i / 7.0, '') || ')') AS list
FROM generate_series(3, 5000) AS i;

-- Whole rows, dropped privileges on a function, and ties
SELECT count(DISTINCT s) FROM strings AS s WHERE s IS NOT NULL;
SELECT k FROM odd ORDER BY k DESC FETCH FIRST 3 ROWS WITH TIES;
CREATE FUNCTION secret(int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN $1; END';
REVOKE ALL ON FUNCTION secret, max(int) FROM PUBLIC;
CREATE ROLE regress_pushdown_values;
GRANT SELECT ON odd TO regress_pushdown_values;
SET ROLE regress_pushdown_values;
SELECT sum(secret(k)) FROM odd;
SELECT max(k) FROM odd;
RESET ROLE;
