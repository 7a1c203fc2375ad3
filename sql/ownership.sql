--
-- Which directories a table may manage, and how it proves that one is its own.
--
\i test/setup.sql
CREATE FUNCTION manage(location text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    detail text;
BEGIN
    EXECUTE format('CREATE FOREIGN TABLE attempt (id int) SERVER hive OPTIONS (mode ''managed'', location %L)', location);
    RETURN 'accepted';
EXCEPTION WHEN invalid_table_definition OR invalid_parameter_value THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
    RETURN detail;
END $$;
CREATE FUNCTION id_of(tbl regclass) RETURNS text
RETURN (SELECT option_value FROM pg_foreign_table, pg_options_to_table(ftoptions)
        WHERE ftrelid = tbl AND option_name = 'table_id');

CREATE FOREIGN TABLE t (id int) SERVER hive OPTIONS (location '@scratch@/area/t', mode 'managed');
INSERT INTO t VALUES (1);
SELECT test.write('file', ''), test.write('sealed/d/a', ''), count(*)
FROM test.sh('ln -s area/t link; ln -s warehouse to_warehouse') \gset
SELECT count(*) FROM test.sh('chmod 555 sealed') \gset
SELECT md5(string_agg(entry, ' ')) AS before FROM test.tree('', true) AS entry \gset

SELECT location, manage(test.path(location))
FROM unnest('{area/t,area/t/sub,area,link,link/sub,warehouse,to_warehouse,"",file,area/*,
              area/../x,area/.hivefdw-trash/x,sealed/d,/}'::text[]) AS location;
SELECT manage('relative'), manage('ftp://host/x');
SELECT manage(current_setting('data_directory') || suffix) FROM unnest('{"",/base,/new}'::text[]) AS suffix;
SELECT manage(regexp_replace(current_setting('data_directory'), '/[^/]*$', ''));
SELECT md5(string_agg(entry, ' ')) = :'before' AS untouched FROM test.tree('', true) AS entry;

SELECT count(*) FROM test.sh('mkdir -p spaces/one') \gset
CREATE TABLESPACE regress_hive_space LOCATION '@scratch@/spaces/one';
SELECT manage(test.path('spaces')), manage(test.path('spaces/one/t'));
ALTER SERVER hive OPTIONS (SET warehouse '@scratch@/spaces/one/w');
DROP TABLESPACE regress_hive_space;
SELECT current_setting('data_directory') || '/w' AS inside \gset
\set VERBOSITY sqlstate
ALTER SERVER hive OPTIONS (SET warehouse :'inside');
\set VERBOSITY default

-- Nor can a default location lie in a managed directory.
CREATE SERVER nested FOREIGN DATA WRAPPER hivefdw OPTIONS (warehouse '@scratch@/area/t/w');
CREATE FOREIGN TABLE attempt (id int) SERVER nested;
DROP SERVER nested;

-- A directory that is about to go is taken.
BEGIN;
DROP FOREIGN TABLE t;
SELECT manage(test.path('area/t'));
CREATE FOREIGN TABLE doomed (id int) SERVER hive OPTIONS (location '@scratch@/area/t', writable 'true');
INSERT INTO doomed VALUES (2);
ROLLBACK;

-- The tie between table and directory cannot be altered, but the mode can.
ALTER FOREIGN TABLE t OPTIONS (SET location '@scratch@/elsewhere');
ALTER FOREIGN TABLE t OPTIONS (DROP location);
ALTER FOREIGN TABLE t OPTIONS (SET table_id '0123456789abcdef0123456789abcdef');
ALTER FOREIGN TABLE t OPTIONS (DROP table_id);
ALTER FOREIGN TABLE t OPTIONS (ADD delimiter ',');
BEGIN;
ALTER FOREIGN TABLE t OPTIONS (SET mode 'external');
DROP FOREIGN TABLE t;
ROLLBACK;
INSERT INTO t VALUES (2);
BEGIN;
ALTER FOREIGN TABLE t OPTIONS (SET mode 'external');
ALTER FOREIGN TABLE t OPTIONS (SET mode 'managed');
INSERT INTO t VALUES (3);
COMMIT;
INSERT INTO t VALUES (4);
ALTER FOREIGN TABLE t OPTIONS (SET mode 'external');
SELECT id_of('t'), test.exists('area/t/_hivefdw'), count(*) FROM t;
ALTER FOREIGN TABLE t OPTIONS (ADD table_id '0123456789abcdef0123456789abcdef');
ALTER FOREIGN TABLE t OPTIONS (DROP location);
ALTER FOREIGN TABLE t OPTIONS (SET mode 'managed');

-- A second table with the same id reads, and no more, until it is adopted.
SELECT id_of('t') AS id \gset
\set restored '(id int) SERVER hive OPTIONS (mode ''managed'', table_id ' :'id' ', location '
CREATE FOREIGN TABLE twin :restored '@scratch@/area/t');
SELECT count(*) FROM twin;
INSERT INTO twin VALUES (5);
TRUNCATE twin;
BEGIN;
SELECT hivefdw.adopt('twin', force => true);
INSERT INTO twin VALUES (5);
ROLLBACK;
DROP FOREIGN TABLE twin;
INSERT INTO t VALUES (5);

SET client_min_messages = error;
CREATE FOREIGN TABLE twin :restored '@scratch@/area/t');
RESET client_min_messages;
SELECT hivefdw.adopt('twin', force => true);
INSERT INTO twin VALUES (6);
INSERT INTO t VALUES (7);
DROP FOREIGN TABLE t;

-- As pg_restore --clean does it, in one transaction and in two.
BEGIN;
SET LOCAL hivefdw.trash_retention = 0;
DROP FOREIGN TABLE twin;
CREATE FOREIGN TABLE t :restored '@scratch@/area/t');
INSERT INTO t VALUES (7);
COMMIT;
DROP FOREIGN TABLE t;
BEGIN;
CREATE FOREIGN TABLE t :restored '@scratch@/area/t');
INSERT INTO t VALUES (0);
ROLLBACK;
SELECT test.exists('area/t');
CREATE FOREIGN TABLE t :restored '@scratch@/area/t');
INSERT INTO t VALUES (8);
SELECT array_agg(id ORDER BY id), (SELECT count(*) AS in_trash FROM hivefdw.trash) FROM t;

-- An unknown id makes no directory, and reads nobody's files.
CREATE FOREIGN TABLE lost :restored '@scratch@/lost');
SELECT * FROM lost;
SELECT test.write('lost/a', E'1\n') \gset
SELECT * FROM lost;
SELECT hivefdw.adopt('lost');
SELECT * FROM lost;
CREATE FOREIGN TABLE other (id int) SERVER hive;
CREATE FOREIGN TABLE wrong :restored '@scratch@/warehouse/other');
SELECT * FROM wrong;
SELECT hivefdw.adopt('wrong');
DROP FOREIGN TABLE wrong;
CREATE FOREIGN TABLE attempt (id int) SERVER hive OPTIONS (table_id :'id');
CREATE FOREIGN TABLE attempt (id int) SERVER hive OPTIONS (mode 'managed', location '@scratch@/x', table_id '../x');

-- When in doubt, DROP keeps the files.
SELECT test.write('warehouse/other/_hivefdw/owner', E'hivefdw owner 1\ntable_id') \gset
SELECT * FROM other;
DROP FOREIGN TABLE other;
SELECT count(*) FROM test.sh('chmod 555 area; rm -r lost') \gset
DROP FOREIGN TABLE t, lost;
SELECT test.exists('warehouse/other'), test.exists('area/t');
