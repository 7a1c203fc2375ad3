--
-- The trash: undrop(), retention and cleanup().
--
\i test/setup.sql
CREATE ROLE regress_reader;
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE FOREIGN TABLE "My table" (
    id positive NOT NULL,
    name varchar(10) COLLATE "POSIX" DEFAULT E'it''s\t\\',
    day date OPTIONS (date_format 'DD.MM.YYYY') DEFAULT '2024-01-02' CHECK (day > '2000-01-02'),
    twice int GENERATED ALWAYS AS (id * 2) STORED,
    k int
) SERVER hive OPTIONS (format 'csv', partitioned_by 'k');
COMMENT ON FOREIGN TABLE "My table" IS E'two\nlines';
COMMENT ON COLUMN "My table".id IS 'the key';
GRANT SELECT, INSERT (id) ON "My table" TO regress_reader WITH GRANT OPTION;
GRANT TRUNCATE ON "My table" TO PUBLIC;
INSERT INTO "My table" (id, k) VALUES (1, 1);

CREATE FUNCTION definition(name text) RETURNS text RETURN (
    SELECT concat(ftoptions, obj_description(ftrelid),
        (SELECT array_agg(item::text ORDER BY item::text) FROM pg_class, unnest(relacl) AS item WHERE oid = ftrelid),
        (SELECT array_agg(pg_get_constraintdef(oid) ORDER BY contype) FROM pg_constraint WHERE conrelid = ftrelid),
        (SELECT array_agg((attname, atttypid, atttypmod, attcollation, attnotnull, attgenerated, attacl,
                           array_remove(attfdwoptions, (SELECT o FROM unnest(attfdwoptions) AS o WHERE o LIKE 'pg\_%')),
                           col_description(attrelid, attnum), pg_get_expr(adbin, adrelid)) ORDER BY attnum)
         FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
         WHERE attrelid = ftrelid AND attnum > 0))
    FROM pg_foreign_table WHERE ftrelid = name::regclass);
SELECT definition('"My table"') AS before \gset

SET datestyle = 'SQL, DMY';
DROP FOREIGN TABLE "My table";
RESET datestyle;
SELECT schema_name, table_name, location, expires_at - dropped_at AS kept,
       replace(trash_location, table_id, 'ID') AS trash_location, test.exists(trash_location || '/k=1')
FROM hivefdw.trash;

-- It comes back with all of its definition, and obeys ROLLBACK.
BEGIN;
SELECT hivefdw.undrop('"My table"');
SELECT count(*) FROM "My table";
ROLLBACK;
SELECT count(*), test.exists('warehouse/My table') FROM hivefdw.trash;
SELECT hivefdw.undrop('public."My table"');
SELECT definition('"My table"') = :'before' AS same;
INSERT INTO "My table" (id, k) VALUES (2, 1);
SELECT * FROM "My table" ORDER BY 1;
SELECT test.sh('ls -A warehouse warehouse/*/_hivefdw');
SELECT hivefdw.undrop('"My table"');

-- The newest comes first, and takes neither the name nor the directory of a later table.
DO $$
BEGIN
    FOR i IN 1..3 LOOP
        DROP FOREIGN TABLE IF EXISTS t;
        COMMIT;
        CREATE FOREIGN TABLE t (id int) SERVER hive;
        INSERT INTO t VALUES (i);
        COMMIT;
    END LOOP;
END $$;
SELECT hivefdw.undrop('t');
CREATE SCHEMA old;
SELECT hivefdw.undrop('T', 'second'), hivefdw.undrop('t', 'old.first');
SELECT * FROM old.first, second, t;

-- The retention is the one at the DROP.
SET hivefdw.trash_retention = '1s';
DROP FOREIGN TABLE second, old.first;
SET hivefdw.trash_retention = '1d';
DROP FOREIGN TABLE t;
SET hivefdw.trash_retention = 0;
DROP FOREIGN TABLE "My table";
SELECT hivefdw.undrop('"My table"');
SELECT pg_sleep_until(max(expires_at)) FROM hivefdw.trash WHERE table_name <> 't' \gset

-- Any managed DDL or write removes what has expired, and so does cleanup().
CREATE FOREIGN TABLE later (id int) SERVER hive;
SELECT table_name FROM hivefdw.trash;
SELECT count(*) FROM test.sh('ls warehouse/.hivefdw-trash');
SET hivefdw.trash_retention = '1s';
DROP FOREIGN TABLE later;
SELECT pg_sleep_until(expires_at) FROM hivefdw.trash WHERE table_name = 'later';
SELECT hivefdw.cleanup(), hivefdw.cleanup();
SELECT count(*) FROM test.sh('ls warehouse/.hivefdw-trash');

-- What cannot be removed is reported once, and is left for later.
SELECT test.write('stuck/sealed/a', E'1\n') \gset
SELECT count(*) FROM test.sh('chmod 555 stuck/sealed') \gset
SET hivefdw.trash_retention = 0;
\set VERBOSITY sqlstate
CREATE FOREIGN TABLE stuck (id int) SERVER hive OPTIONS (location '@scratch@/stuck', mode 'managed');
DROP FOREIGN TABLE stuck;
CREATE FOREIGN TABLE warns (id int) SERVER hive;
INSERT INTO warns VALUES (1);
\set VERBOSITY default
SELECT count(*) FROM test.sh('chmod -R u+w .hivefdw-trash') \gset
SELECT hivefdw.cleanup();
SELECT test.exists('.hivefdw-trash');

-- A restore that crashed leaves the directory at its location, with no table.
SELECT count(*) FROM hivefdw.trash, test.sh(format('mv %s %s', trash_location, location)) \gset
SELECT hivefdw.undrop('t');
INSERT INTO t VALUES (4);
SELECT * FROM t ORDER BY 1;

-- A note that was tampered with is not taken into the journal, whose SQL undrop() runs.
RESET hivefdw.trash_retention;
DROP FOREIGN TABLE t;
CALL test.edit_journal('hivefdw.trash_journal', 'DELETE FROM hivefdw.trash_journal');
SELECT hivefdw.cleanup();
SELECT table_name FROM hivefdw.trash;
CALL test.edit_journal('hivefdw.trash_journal', 'DELETE FROM hivefdw.trash_journal');
SELECT count(*) FROM test.sh($$sed -i 's/id integer/id text/' warehouse/.hivefdw-trash/*/_hivefdw/dropped$$) \gset
SELECT hivefdw.cleanup();
SELECT table_name FROM hivefdw.trash;
