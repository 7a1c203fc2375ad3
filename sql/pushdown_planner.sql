-- Queries that the planner rewrites before it asks us for a scan.
\i test/setup.sql
\i test/pushdown.sql
\pset tuples_only on
\pset format unaligned

SELECT test.twins('f', 'id int, x int, name text COLLATE "C"',
    $$SELECT i, i % 10, CASE i % 2 WHEN 0 THEN 'a' ELSE 'B' END || i FROM generate_series(1, 10000) AS i$$);

-- For min() and max(), it tries a subquery with ORDER BY and LIMIT 1.
SELECT max(x) FROM f WHERE x = 5;
SELECT min(1), max(2) FROM f;
SELECT min(x) FROM f WHERE x = 11;
SELECT n, (SELECT max(x) FROM f WHERE x = n) FROM generate_series(8, 10) AS n;

CREATE TABLE parent (id int, x int, name text COLLATE "C") PARTITION BY RANGE (id);
CREATE TABLE recent PARTITION OF parent FOR VALUES FROM (10001) TO (MAXVALUE);
INSERT INTO recent SELECT i, i % 10, 'c' FROM generate_series(10001, 60000) AS i;
CREATE INDEX ON recent (id);
CREATE INDEX ON recent (x);
ANALYZE recent;
ALTER TABLE parent ATTACH PARTITION f FOR VALUES FROM (1) TO (10001);
SELECT min(id), max(id) FROM parent;
SELECT min(x), max(x) FROM parent;
SELECT bool_or(line ~ 'Batch Top-N Key') FROM test.plan('SELECT max(x) FROM parent') AS line;
SELECT max(id) FROM (SELECT id FROM recent UNION ALL SELECT id * 7 FROM f) AS both_tables;
