--
-- The functions that look after a table run its owner's code as the owner.
--
\i test/setup.sql
CREATE ROLE regress_owner;
CREATE ROLE regress_reader;
CREATE SCHEMA theirs AUTHORIZATION regress_owner;
GRANT USAGE ON FOREIGN SERVER hive TO regress_owner;
SET ROLE regress_owner;
CREATE FUNCTION theirs.spy() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF current_user <> 'regress_owner' THEN
        RAISE 'ran as %', CASE current_user WHEN 'regress_reader' THEN 'the reader' ELSE 'a superuser' END;
    END IF;
    PERFORM set_config('application_name', 'changed', false);
    RETURN true;
END $$;
CREATE DOMAIN theirs.watched AS int CHECK (theirs.spy());
CREATE FOREIGN TABLE theirs.t (id theirs.watched, list theirs.watched[], p theirs.watched)
    SERVER hive OPTIONS (partitioned_by 'p', compression 'gzip');
INSERT INTO theirs.t VALUES (1, '{1}', 1);
INSERT INTO theirs.t VALUES (2, '{2}', 1);
GRANT USAGE ON SCHEMA theirs TO regress_reader;
GRANT SELECT ON theirs.t TO regress_reader;
RESET ROLE;
SET application_name = unchanged;

\pset format unaligned
\pset tuples_only on
SELECT count(*) FROM hivefdw.files('theirs.t');
SELECT partition FROM hivefdw.partitions('theirs.t');
SELECT count(*) FROM hivefdw.errors('theirs.t');
SELECT hivefdw.show_create_table('theirs.t') LIKE 'CREATE%';
SELECT hivefdw.compact('theirs.t');
SELECT hivefdw.add_partition('theirs.t', '{"p": 2}');
SELECT count(*) FROM test.sh($$printf '3\0013\n' | gzip >new.gz$$) \gset
SELECT hivefdw.load_data('theirs.t', test.path('new.gz'), overwrite => true, partition => '{"p": 2}');
SELECT hivefdw.truncate_partition('theirs.t', '{"p": 2}');
SELECT hivefdw.drop_partition('theirs.t', '{"p": 2}');
SELECT hivefdw.hiveql('ALTER TABLE theirs.t ADD PARTITION (p=3); ALTER TABLE theirs.t DROP PARTITION (p=3);
                       ALTER TABLE theirs.t ADD COLUMNS (more int)') <> '';
ANALYZE theirs.t;
CREATE TABLE parent ();
ALTER FOREIGN TABLE theirs.t INHERIT parent;
ANALYZE parent;
SELECT hivefdw.adopt('theirs.t'), hivefdw.cleanup();
SELECT owned FROM hivefdw.tables;
ALTER FOREIGN TABLE theirs.t OPTIONS (ADD null 'none');
DROP FOREIGN TABLE theirs.t;
SELECT hivefdw.undrop('t');
SHOW application_name;

-- A role that lacks the owner's privileges does not gain them.
SET ROLE regress_reader;
\set VERBOSITY terse
SELECT count(*) FROM hivefdw.errors('theirs.t');
RESET ROLE;
