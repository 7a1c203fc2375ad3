-- A query that stops early raises no error for a row that it does not reach.
\i test/setup.sql
\i test/pushdown.sql
\pset tuples_only on
\pset format unaligned

-- Row 50 fails in the same batch as the rows that are wanted.
SELECT test.twins('f', 'id int, x int', 'SELECT i, i % 10 FROM generate_series(1, 3000) AS i');
\set risky 'SELECT id FROM f WHERE 1 / (id - 50) < 5'
CREATE TABLE three AS SELECT generate_series(1, 3) AS id;
ANALYZE three;

SELECT test.same(format(query, :'risky')), query
FROM unnest(ARRAY[
    '%s LIMIT 49',
    '%s AND x = 3 ORDER BY x LIMIT 2',
    'SELECT * FROM (%s LIMIT 100) AS s LIMIT 2',
    'SELECT * FROM (SELECT id FROM f WHERE id > 2960 UNION ALL %s) AS s LIMIT 60',
    'WITH c AS MATERIALIZED (%s) SELECT * FROM c LIMIT 2',
    'WITH c AS MATERIALIZED (%s), d AS MATERIALIZED (TABLE c) SELECT EXISTS (TABLE d), (TABLE c LIMIT 1)',
    'WITH c AS MATERIALIZED (%s) SELECT CASE WHEN now() IS NULL THEN (SELECT max(id) FROM c) ELSE (TABLE c LIMIT 1) END',
    'SELECT EXISTS (%s)',
    'SELECT id = ANY (%s AND f.id >= three.id) FROM three',
    'SELECT * FROM three WHERE EXISTS (%s AND f.id > three.id)',
    'SELECT * FROM three WHERE NOT EXISTS (%s AND f.id > three.id)',
    'SELECT * FROM (SELECT id, row_number() OVER (ROWS UNBOUNDED PRECEDING) AS n FROM (%s) AS s) AS w WHERE n < 3',
    'SELECT * FROM (%s OFFSET 0) AS s, (SELECT 1 OFFSET 0) AS one LIMIT 2'
    ]) AS query;

-- The planner is not told that these want only one row.
DO $$
DECLARE
    first int;
    limited int;
BEGIN
    SELECT id INTO first FROM f WHERE 1 / (id - 50) < 5;
    SELECT id INTO limited FROM f WHERE 1 / (id - 50) < 5 LIMIT 100;
    RAISE NOTICE '% and %', first, limited;
END $$;
CREATE FUNCTION first_row() RETURNS int VOLATILE LANGUAGE sql AS :'risky';
SELECT first_row();

BEGIN;
SET LOCAL cursor_tuple_fraction = 1;
DECLARE ids CURSOR FOR :risky;
FETCH 2 FROM ids;
MOVE 47 IN ids;
FETCH ids;
ROLLBACK;

-- The same holds for a bad value in a column that is only returned.
SELECT test.write('bad', E'1\n2\nthree\n');
CREATE FOREIGN TABLE bad (id int) SERVER hive OPTIONS (location '@scratch@/bad', format 'csv');
CREATE FUNCTION first_bad() RETURNS int VOLATILE LANGUAGE sql AS 'TABLE bad';
SELECT first_bad();
WITH c AS MATERIALIZED (TABLE bad) SELECT * FROM c LIMIT 2;

-- A row that is reached does raise its error.
\set VERBOSITY sqlstate
:risky LIMIT 50;
WITH c AS MATERIALIZED (TABLE bad) SELECT * FROM c LIMIT 3;
