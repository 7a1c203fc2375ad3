\i test/setup.sql

-- What the files of a table hold, in order, with control bytes made visible.
CREATE FUNCTION written(tbl text) RETURNS SETOF text BEGIN ATOMIC
    SELECT test.sh(format('cat -v warehouse/%s/part-*', tbl));
END;

-- INSERT, with defaults, generated columns and RETURNING.
CREATE FOREIGN TABLE t (
    id int NOT NULL CHECK (id > 0),
    name text DEFAULT 'nobody',
    twice int GENERATED ALWAYS AS (id * 2) STORED
) SERVER hive;
INSERT INTO t VALUES (1, 'one'), (2, NULL) RETURNING *, tableoid::regclass;
INSERT INTO t VALUES (3);
COPY t FROM stdin;
4	four
\.
TABLE t;
SELECT written('t');

-- No rows, or no execution, make no file.
INSERT INTO t SELECT 5 WHERE false;
EXPLAIN (COSTS OFF) INSERT INTO t VALUES (5);
SELECT count(*) FROM test.tree('warehouse/t');

-- A statement does not see its own rows; later ones do.
BEGIN;
INSERT INTO t SELECT id + 10, name FROM t;
WITH more AS (INSERT INTO t VALUES (20) RETURNING id) SELECT count(*) FROM more, t;
SELECT count(*) FROM t;
ROLLBACK;

-- Constraints hold, and a failed statement leaves nothing.
INSERT INTO t VALUES (5), (NULL);
INSERT INTO t VALUES (5), (-1);
COPY t FROM stdin;
5	five
0	zero
\.
SELECT count(*) FROM t;

-- What is refused.
INSERT INTO t VALUES (5) ON CONFLICT DO NOTHING;
CREATE FOREIGN TABLE named (id int, _filename text) SERVER hive;
INSERT INTO named VALUES (1, 'a.txt');
INSERT INTO named VALUES (1);
SELECT id, _filename LIKE '%/part-hivefdw-%.txt' AS ours FROM named;

-- TRUNCATE obeys ROLLBACK, and with INSERT is Hive's INSERT OVERWRITE.
BEGIN;
TRUNCATE t;
SELECT count(*) FROM t;
ROLLBACK;
SELECT count(*) FROM t;
BEGIN;
INSERT INTO t VALUES (6);
TRUNCATE t;
INSERT INTO t VALUES (7);
COMMIT;
SELECT written('t');

-- An external table takes rows only if it is writable, and never loses any.
SELECT test.write('outside/old.txt', '1');
CREATE FOREIGN TABLE outside (id int) SERVER hive OPTIONS (location '@scratch@/outside');
INSERT INTO outside VALUES (2);
SELECT pg_relation_is_updatable('outside', false);
ALTER FOREIGN TABLE outside OPTIONS (writable 'true');
INSERT INTO outside VALUES (2);
TRUNCATE outside;
TABLE outside;

-- Rows are routed from a partitioned parent, and its bounds hold.
CREATE TABLE events (year int, what text) PARTITION BY LIST (year);
CREATE TABLE recent PARTITION OF events FOR VALUES IN (2025);
CREATE FOREIGN TABLE archive (what text, year int) SERVER hive OPTIONS (format 'csv');
ALTER TABLE events ATTACH PARTITION archive FOR VALUES IN (2023, 2024);
INSERT INTO events VALUES (2024, 'routed'), (2025, 'moved') RETURNING tableoid::regclass, *;
COPY events FROM stdin;
2023	copied
\.
UPDATE events SET year = 2024 WHERE year = 2025;
INSERT INTO archive VALUES ('out of bounds', 2025);
INSERT INTO events VALUES (2024, 'conflict') ON CONFLICT DO NOTHING;
CREATE FUNCTION postdate() RETURNS trigger LANGUAGE plpgsql
    AS $$ BEGIN NEW.year := 2025; RETURN NEW; END $$;
CREATE TRIGGER postdate BEFORE INSERT ON archive FOR EACH ROW EXECUTE FUNCTION postdate();
INSERT INTO events VALUES (2024, 'pushed out of bounds');
DROP TRIGGER postdate ON archive;
SELECT written('archive');

-- So do its row security policies.
CREATE ROLE regress_inserter;
GRANT INSERT ON events TO regress_inserter;
ALTER TABLE events ENABLE ROW LEVEL SECURITY;
CREATE POLICY polite ON events WITH CHECK (what <> 'rude');
SET ROLE regress_inserter;
INSERT INTO events VALUES (2024, 'rude');
INSERT INTO events VALUES (2024, 'polite');
RESET ROLE;
SELECT count(*) FROM events;
TRUNCATE events;
SELECT count(*) FROM events;
