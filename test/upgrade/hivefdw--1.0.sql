\echo Use "CREATE EXTENSION hivefdw" to load this file. \quit

CREATE FUNCTION hivefdw.handler() RETURNS fdw_handler
    AS 'MODULE_PATHNAME', 'hivefdw_handler' LANGUAGE C STRICT;

CREATE FUNCTION hivefdw.validator(text[], oid) RETURNS void
    AS 'MODULE_PATHNAME', 'hivefdw_validator' LANGUAGE C STRICT;

CREATE FOREIGN DATA WRAPPER hivefdw
    HANDLER hivefdw.handler VALIDATOR hivefdw.validator;

GRANT USAGE ON SCHEMA hivefdw TO PUBLIC;

-- A row here is what makes a transaction's staged files count as committed.
-- Neither table is dumped: their rows mean nothing in another database.
CREATE TABLE hivefdw.commit_journal (
    hash bigint NOT NULL,
    location text NOT NULL,
    staging text NOT NULL,
    server text NOT NULL
);
CREATE INDEX commit_journal_hash ON hivefdw.commit_journal (hash);

CREATE TABLE hivefdw.trash_journal (
    hash bigint NOT NULL,
    due timestamptz NOT NULL,
    note text NOT NULL
);
CREATE INDEX trash_journal_hash ON hivefdw.trash_journal (hash);
CREATE INDEX trash_journal_due ON hivefdw.trash_journal (due);

-- Calling the first trigger loads the library, and with it the hook that sees
-- tables being dropped.  Both must fire whatever session_replication_role is.
CREATE FUNCTION hivefdw.command_start() RETURNS event_trigger
    AS 'MODULE_PATHNAME', 'hivefdw_command_start' LANGUAGE C;
CREATE FUNCTION hivefdw.command_end() RETURNS event_trigger
    AS 'MODULE_PATHNAME', 'hivefdw_command_end' LANGUAGE C;

CREATE EVENT TRIGGER hivefdw_command_start ON ddl_command_start
    EXECUTE FUNCTION hivefdw.command_start();
CREATE EVENT TRIGGER hivefdw_command_end ON ddl_command_end
    EXECUTE FUNCTION hivefdw.command_end();
ALTER EVENT TRIGGER hivefdw_command_start ENABLE ALWAYS;
ALTER EVENT TRIGGER hivefdw_command_end ENABLE ALWAYS;

CREATE FUNCTION hivefdw.load_data(
    tbl regclass,
    path text,
    overwrite boolean DEFAULT false,
    copy boolean DEFAULT false,
    partition jsonb DEFAULT NULL
) RETURNS integer
    AS 'MODULE_PATHNAME', 'hivefdw_load_data' LANGUAGE C;
COMMENT ON FUNCTION hivefdw.load_data IS
    'moves or copies a file, directory or glob into a table; returns the number of files';

CREATE FUNCTION hivefdw.add_partition(tbl regclass, partition jsonb) RETURNS boolean
    AS 'MODULE_PATHNAME', 'hivefdw_add_partition' LANGUAGE C STRICT;
COMMENT ON FUNCTION hivefdw.add_partition IS
    'makes an empty partition; returns false if it exists';

CREATE FUNCTION hivefdw.drop_partition(tbl regclass, partition jsonb) RETURNS boolean
    AS 'MODULE_PATHNAME', 'hivefdw_drop_partition' LANGUAGE C STRICT;
COMMENT ON FUNCTION hivefdw.drop_partition IS
    'deletes the partitions that have these values; returns false if there are none';

CREATE FUNCTION hivefdw.create_location(tbl regclass) RETURNS boolean
    AS 'MODULE_PATHNAME', 'hivefdw_create_location' LANGUAGE C STRICT;
COMMENT ON FUNCTION hivefdw.create_location IS
    'makes the directory of an external table; returns false if it exists';

CREATE FUNCTION hivefdw.undrop(name text, as_name text DEFAULT NULL) RETURNS regclass
    AS 'MODULE_PATHNAME', 'hivefdw_undrop' LANGUAGE C;
COMMENT ON FUNCTION hivefdw.undrop IS
    'brings back the newest dropped table of that name, with its data';

CREATE FUNCTION hivefdw.adopt(tbl regclass) RETURNS void
    AS 'MODULE_PATHNAME', 'hivefdw_adopt' LANGUAGE C STRICT;
COMMENT ON FUNCTION hivefdw.adopt IS
    'makes a table the owner of its directory after a restore, upgrade or failover';

CREATE FUNCTION hivefdw.cleanup() RETURNS integer
    AS 'MODULE_PATHNAME', 'hivefdw_cleanup' LANGUAGE C;
COMMENT ON FUNCTION hivefdw.cleanup IS
    'finishes interrupted work and removes expired trash; returns the number of tables purged';

CREATE FUNCTION hivefdw.trash_entries() RETURNS TABLE (
    schema_name text,
    table_name text,
    owner regrole,
    location text,
    trash_location text,
    dropped_at timestamptz,
    expires_at timestamptz,
    table_id text
) AS 'MODULE_PATHNAME', 'hivefdw_trash_entries' LANGUAGE C;

CREATE VIEW hivefdw.trash AS SELECT * FROM hivefdw.trash_entries();
COMMENT ON VIEW hivefdw.trash IS 'dropped managed tables that undrop() can bring back';
GRANT SELECT ON hivefdw.trash TO PUBLIC;

CREATE FUNCTION hivefdw.compact(tbl regclass) RETURNS bigint
    AS 'MODULE_PATHNAME', 'hivefdw_compact' LANGUAGE C STRICT;
COMMENT ON FUNCTION hivefdw.compact IS
    'merges the small files of a managed table; returns how many it merged';

CREATE FUNCTION hivefdw.files(tbl regclass)
    RETURNS TABLE (path text, size bigint, modified timestamptz, codec text, partition jsonb)
    AS 'MODULE_PATHNAME', 'hivefdw_files' LANGUAGE C STRICT;
COMMENT ON FUNCTION hivefdw.files IS 'the data files of a table';

CREATE FUNCTION hivefdw.partitions(tbl regclass)
    RETURNS TABLE (partition jsonb, directory text, files bigint, size bigint)
    AS 'MODULE_PATHNAME', 'hivefdw_partitions' LANGUAGE C STRICT;
COMMENT ON FUNCTION hivefdw.partitions IS 'the partition directories of a table';

CREATE FUNCTION hivefdw.errors(tbl regclass)
    RETURNS TABLE (file text, line bigint, column_name text, value text, reason text)
    AS 'MODULE_PATHNAME', 'hivefdw_errors' LANGUAGE C STRICT;
COMMENT ON FUNCTION hivefdw.errors IS 'every bad value and bad row of a table';

CREATE FUNCTION hivefdw.is_owned(tbl regclass) RETURNS boolean
    AS 'MODULE_PATHNAME', 'hivefdw_is_owned' LANGUAGE C STRICT STABLE;
COMMENT ON FUNCTION hivefdw.is_owned IS 'would DROP delete the directory of this table?';

CREATE VIEW hivefdw.tables AS
SELECT t.ftrelid::pg_catalog.regclass AS table_name,
       s.srvname AS server,
       coalesce(pg_catalog.lower(o.mode), CASE WHEN o.location IS NULL THEN 'managed' ELSE 'external' END) AS mode,
       o.location,
       coalesce(pg_catalog.lower(o.format), 'text') AS format,
       o.partitioned_by,
       hivefdw.is_owned(t.ftrelid) AS owned
FROM pg_catalog.pg_foreign_table AS t
JOIN pg_catalog.pg_foreign_server AS s ON s.oid = t.ftserver
JOIN pg_catalog.pg_foreign_data_wrapper AS w ON w.oid = s.srvfdw
JOIN pg_catalog.pg_proc AS p ON p.oid = w.fdwhandler AND p.prosrc = 'hivefdw_handler',
LATERAL (
    SELECT min(option_value) FILTER (WHERE option_name = 'mode') AS mode,
           min(option_value) FILTER (WHERE option_name = 'location') AS location,
           min(option_value) FILTER (WHERE option_name = 'format') AS format,
           min(option_value) FILTER (WHERE option_name = 'partitioned_by') AS partitioned_by
    FROM pg_catalog.pg_options_to_table(t.ftoptions)) AS o;
COMMENT ON VIEW hivefdw.tables IS 'the tables of hivefdw in this database';
GRANT SELECT ON hivefdw.tables TO PUBLIC;

--
-- Speaking Hive.  The statements that these functions build run as the caller
-- and on the caller's search path, so neither is pinned.
--

CREATE FUNCTION hivefdw.hiveql(script text, server name DEFAULT NULL)
RETURNS text
AS 'MODULE_PATHNAME', 'hivefdw_hiveql' LANGUAGE C;

COMMENT ON FUNCTION hivefdw.hiveql IS 'run a script of Hive DDL, and return the SQL that it became';

CREATE FUNCTION hivefdw.show_create_table(tbl regclass)
RETURNS text
AS 'MODULE_PATHNAME', 'hivefdw_show_create_table' LANGUAGE C STABLE STRICT;

COMMENT ON FUNCTION hivefdw.show_create_table IS 'HiveQL with which Hive or Spark reads a table''s files';

CREATE FUNCTION hivefdw.insert_overwrite(tbl regclass, query text, partition jsonb DEFAULT NULL)
RETURNS bigint
AS 'MODULE_PATHNAME', 'hivefdw_insert_overwrite' LANGUAGE C;

COMMENT ON FUNCTION hivefdw.insert_overwrite IS 'replace a table''s rows, or some partitions'', with those of a query';

CREATE FUNCTION hivefdw.truncate_partition(tbl regclass, partition jsonb)
RETURNS void
AS 'MODULE_PATHNAME', 'hivefdw_truncate_partition' LANGUAGE C STRICT;

COMMENT ON FUNCTION hivefdw.truncate_partition IS 'delete a partition''s files, and keep the partition';
