\i test/setup.sql

-- Each statement runs on a heap table and on ours.  They must agree on what it
-- returns or raises, on the triggers that it fires, and on the rows afterwards.
CREATE SCHEMA heap;
CREATE SCHEMA ours;
CREATE TABLE heap.t (id int NOT NULL, n int CHECK (n < 1000), gone text, note text DEFAULT 'none',
                     twice int GENERATED ALWAYS AS (n * 2) STORED, p text);
CREATE FOREIGN TABLE ours.t (id int NOT NULL, n int CHECK (n < 1000), gone text, note text DEFAULT 'none',
                             twice int GENERATED ALWAYS AS (n * 2) STORED, p text)
    SERVER hive OPTIONS (format 'csv', partitioned_by 'p');
ALTER TABLE heap.t DROP gone;
ALTER TABLE ours.t DROP gone;
CREATE TABLE pairs (id int, step int);
INSERT INTO pairs VALUES (1, 10), (1, 10), (2, 20), (2, 20), (2, 20), (99, 0);

CREATE FUNCTION outcome(schema text, statement text, tbl text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
    returned text[] := '{}';
    count bigint;
    r record;
BEGIN
    PERFORM set_config('search_path', schema || ', public', true), set_config('test.fired', '', true);
    BEGIN
        IF statement ~ 'RETURNING' AND statement !~ 'INSERT' THEN
            FOR r IN EXECUTE statement LOOP
                returned := returned || r::text;
            END LOOP;
            result := (SELECT coalesce(string_agg(x, ' ' ORDER BY x COLLATE "C"), 'none') FROM unnest(returned) x);
        ELSE
            EXECUTE statement;
            GET DIAGNOSTICS count = ROW_COUNT;
            result := count;
        END IF;
    EXCEPTION WHEN OTHERS THEN
        result := 'error ' || SQLSTATE;
    END;
    result := concat_ws(' fired', result, (SELECT string_agg(' ' || x, '' ORDER BY x COLLATE "C")
                                           FROM string_to_table(trim(current_setting('test.fired')), ' ') x));
    EXECUTE format('SELECT $1 || '' # '' || coalesce(md5(string_agg(x::text, '' '' ORDER BY x::text)), '''') FROM %s x', tbl)
        INTO result USING result;
    PERFORM set_config('search_path', 'public', true);
    RETURN result;
END $$;

CREATE FUNCTION both_do(statement text, tbl text DEFAULT 't') RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    expected text := outcome('heap', statement, tbl);
    got text := outcome('ours', statement, tbl);
BEGIN
    RETURN CASE WHEN got = expected THEN split_part(got, ' # ', 1)
                ELSE format('WRONG: %s, but a heap gives %s', got, expected) END;
END $$;

\pset tuples_only on
\pset format unaligned
SELECT both_do($$INSERT INTO t (id, n, p) SELECT i, i, chr(97 + i % 3) FROM generate_series(1, 12) i$$);
SELECT both_do($$INSERT INTO t (id, n, p) SELECT i, i, chr(97 + i % 3) FROM generate_series(10, 24) i$$);

SELECT both_do($$UPDATE t SET n = n + 1, note = 'a,"b"' WHERE id IN (3, 10) RETURNING *$$);
SELECT both_do($$UPDATE t SET note = DEFAULT, n = NULL WHERE id = 3 RETURNING t, tableoid::regclass$$);
SELECT both_do($$UPDATE t SET note = t::text, n = 0 WHERE id = 5 RETURNING *$$);
SELECT both_do($$UPDATE t SET note = n, n = 5 WHERE id = 5 AND tableoid <> length(note) RETURNING *$$);
SELECT both_do($$DELETE FROM t WHERE id = 24 RETURNING *$$);
SELECT both_do($$DELETE FROM t WHERE id = 23$$);
SELECT both_do($$UPDATE t SET n = n + 1$$);
SELECT both_do($$UPDATE t SET n = 0 WHERE id < 0$$);

-- Rows move between directories, and none is met again.
SELECT both_do($$UPDATE t SET p = chr(ascii(p) + 1), n = n + 1$$);
SELECT both_do($$UPDATE t SET p = NULL WHERE id = 4 RETURNING *$$);

-- Constraints
SELECT both_do($$UPDATE t SET n = n * 100$$);
SELECT both_do($$UPDATE t SET id = NULL WHERE id = 5$$);

-- A row that is matched twice changes once.
SELECT both_do($$UPDATE t SET n = n + step FROM pairs WHERE pairs.id = t.id RETURNING t.id, n$$);
SELECT both_do($$UPDATE t SET n = u.n + 1 FROM t u WHERE u.id = t.id + 1 AND t.id > 13$$);
SELECT both_do($$DELETE FROM t USING pairs WHERE pairs.id + 20 = t.id RETURNING t.id, step$$);
SELECT both_do($$UPDATE t SET (n, note) = (SELECT max(n), min(p) FROM t u WHERE u.id < t.id) WHERE id > 17$$);
SELECT both_do($$DELETE FROM t WHERE id = (SELECT id FROM t ORDER BY id DESC LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING id$$);
SET enable_hashjoin = off;
SET enable_mergejoin = off;
SET enable_material = off;
SELECT both_do($$UPDATE t SET n = n + step FROM pairs WHERE pairs.id = t.id RETURNING t.id, n$$);
RESET enable_hashjoin;
RESET enable_mergejoin;
RESET enable_material;
SET hivefdw.enable_pushdown = off;
SELECT both_do($$UPDATE t SET n = n + 1 WHERE id % 5 = 0 RETURNING id$$);
RESET hivefdw.enable_pushdown;

-- Within one statement, ctid tells rows apart.
SELECT both_do($$DELETE FROM t WHERE id > 10 AND ctid NOT IN (SELECT min(ctid) FROM t GROUP BY id) RETURNING id$$);
SELECT both_do($$DELETE FROM t WHERE ctid IN (SELECT ctid FROM t ORDER BY id DESC LIMIT 2) RETURNING id$$);

-- The parts of a WITH see the same rows, and may change the same file.
SELECT both_do($$WITH d AS (DELETE FROM t WHERE id = 6), u AS (UPDATE t SET n = 0 WHERE id IN (6, 9) AND id <> 6)
                 UPDATE t SET n = (SELECT count(*) FROM t) WHERE id = 12$$);
SELECT both_do($$WITH d AS (DELETE FROM t WHERE id = 7 RETURNING id, n, p) INSERT INTO t (id, n, p) SELECT id + 100, n, p FROM d$$);
SELECT both_do($$WITH u AS (UPDATE t SET n = 1 WHERE p = 'c' RETURNING id) SELECT 1 FROM u LIMIT 1$$);

-- Files of the same transaction, and savepoints
BEGIN;
SELECT both_do($$INSERT INTO t (id, n, p) VALUES (30, 0, 'z'), (31, 0, 'z'), (32, 0, 'z')$$);
SELECT both_do($$UPDATE t SET n = n + 1 WHERE id IN (1, 30)$$);
SAVEPOINT s;
SELECT both_do($$DELETE FROM t WHERE id IN (1, 31)$$);
SELECT both_do($$UPDATE t SET n = n + 1 WHERE id = 30$$);
ROLLBACK TO s;
SELECT both_do($$DELETE FROM t WHERE id = 32$$);
COMMIT;
BEGIN;
SELECT both_do($$DELETE FROM t$$);
ROLLBACK;
SELECT both_do($$UPDATE t SET n = n WHERE p = 'z' RETURNING id, n$$);

-- Triggers.  Those that come after see what the statement has done.
CREATE FUNCTION note_firing() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('test.fired', format('%s %s/%s/%s>%s%s', current_setting('test.fired'), TG_WHEN, TG_LEVEL, OLD.id, NEW.n,
                       CASE TG_WHEN WHEN 'AFTER' THEN '=' || (SELECT sum(n) FROM t) END), true);
    IF OLD.id = 2 THEN
        RETURN NULL;
    END IF;
    IF TG_OP = 'UPDATE' AND TG_LEVEL = 'ROW' THEN
        NEW.note := 'by trigger';
    END IF;
    RETURN CASE TG_OP WHEN 'DELETE' THEN OLD ELSE NEW END;
END $$;
SELECT both_do(format('CREATE TRIGGER %s_%s %1$s UPDATE OR DELETE ON t FOR EACH %2$s EXECUTE FUNCTION note_firing()', w, l))
FROM unnest('{before,after}'::text[]) w, unnest('{row,statement}'::text[]) l;
SELECT both_do($$UPDATE t SET n = n + step FROM pairs WHERE pairs.id = t.id RETURNING t.*$$);
SELECT both_do($$DELETE FROM t USING pairs WHERE pairs.id = t.id RETURNING t.*$$);
SET client_min_messages = warning;
DROP FUNCTION note_firing CASCADE;

CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE t SET note = 'stamped ' || NEW.n WHERE id = NEW.id;
    RETURN NEW;
END $$;
SELECT both_do($$CREATE TRIGGER stamp AFTER INSERT OR UPDATE OF n ON t FOR EACH ROW EXECUTE FUNCTION stamp()$$);
SELECT both_do($$INSERT INTO t (id, n, p) VALUES (40, 1, 'z')$$);
SELECT both_do($$UPDATE t SET n = n + 1 WHERE p = 'z'$$);
SELECT both_do($$CREATE OR REPLACE TRIGGER stamp BEFORE UPDATE OF n ON t FOR EACH ROW EXECUTE FUNCTION stamp()$$);
SELECT both_do($$UPDATE t SET n = n + 1 WHERE id = 40$$);
DROP FUNCTION stamp CASCADE;

-- Views
SELECT both_do($$CREATE VIEW small AS SELECT id, n FROM t WHERE n < 5 WITH CHECK OPTION$$);
SELECT both_do($$UPDATE small SET n = 4 WHERE id = 40 RETURNING *$$);
SELECT both_do($$UPDATE small SET n = 5 WHERE id = 40$$);

-- A parent with an archive whose columns are in another order, and a policy
CREATE TABLE heap.events (id int, year int, owner text) PARTITION BY RANGE (year);
CREATE TABLE heap.hot PARTITION OF heap.events FOR VALUES FROM (2025) TO (2030);
CREATE TABLE heap.cold PARTITION OF heap.events FOR VALUES FROM (2000) TO (2025);
CREATE TABLE ours.events (id int, year int, owner text) PARTITION BY RANGE (year);
CREATE TABLE ours.hot PARTITION OF ours.events FOR VALUES FROM (2025) TO (2030);
CREATE FOREIGN TABLE ours.cold (owner text, id int, year int) SERVER hive OPTIONS (partitioned_by 'year');
ALTER TABLE ours.events ATTACH PARTITION ours.cold FOR VALUES FROM (2000) TO (2025);
SELECT both_do($$INSERT INTO events SELECT i, 2020 + i, CASE i % 2 WHEN 0 THEN 'regress_updater' ELSE 'other' END
                 FROM generate_series(1, 8) i$$, 'events');
SELECT both_do($$UPDATE events SET id = id + 10 WHERE id IN (4, 5) RETURNING *, tableoid::regclass$$, 'events');
SELECT both_do($$UPDATE events SET year = year - 1 RETURNING id, tableoid::regclass$$, 'events');
SELECT both_do($$UPDATE events SET year = year - 1 FROM pairs WHERE pairs.id IN (events.id, events.id - 5)$$, 'events');
SELECT both_do($$DELETE FROM events WHERE id IN (1, 7) RETURNING *$$, 'events');
SELECT both_do($$UPDATE events SET id = 3, year = year - 1 WHERE id = 3 RETURNING *$$, 'events');
SELECT both_do($$UPDATE cold SET year = 2026$$, 'events');
UPDATE ours.events SET year = 2026 WHERE id = 2;

CREATE ROLE regress_updater;
GRANT USAGE ON SCHEMA heap, ours TO regress_updater;
GRANT ALL ON heap.events, ours.events TO regress_updater;
SELECT both_do($$ALTER TABLE events ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON events USING (owner = current_user)$$);
SET ROLE regress_updater;
SELECT both_do($$UPDATE events SET id = id + 100 RETURNING id$$, 'events');
SELECT both_do($$UPDATE events SET owner = 'other' WHERE year < 2025$$, 'events');
SELECT both_do($$DELETE FROM events WHERE id <> 102$$, 'events');
RESET ROLE;
SELECT both_do($$DELETE FROM events WHERE id = 102 RETURNING *$$, 'events');
DROP OWNED BY regress_updater;
DROP ROLE regress_updater;

-- An external archive is in the way only if one of its rows matches.
SELECT test.write('older/a.csv', E'90,1990,x\n');
SELECT test.path('older') AS older \gset
CREATE FOREIGN TABLE ours.older PARTITION OF ours.events FOR VALUES FROM (1900) TO (2000)
    SERVER hive OPTIONS (location :'older', format 'csv');
UPDATE ours.events SET id = 4 WHERE id = 3 RETURNING id;
DELETE FROM ours.events USING pairs WHERE pairs.id + 3 = events.id RETURNING events.id;
DELETE FROM ours.events WHERE id = 90;
UPDATE ours.older SET id = 1 WHERE false;

-- More marks than fit in work_mem, met in no order
SELECT both_do($$TRUNCATE t$$);
SELECT both_do($$INSERT INTO t (id, n, p) SELECT i, 0, CASE WHEN i <= 400 THEN i % 20 END FROM generate_series(1, 40000) i$$);
SET work_mem = '64kB';
SET enable_hashjoin = off;
SET enable_nestloop = off;
SELECT both_do($$DELETE FROM t USING generate_series(1, 20000) i WHERE id = i / 2 * 7$$);
