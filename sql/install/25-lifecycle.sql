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

CREATE FUNCTION hivefdw.add_partition(tbl regclass, partition jsonb, location text) RETURNS boolean
    AS 'MODULE_PATHNAME', 'hivefdw_add_partition_at' LANGUAGE C STRICT;
COMMENT ON FUNCTION hivefdw.add_partition(regclass, jsonb, text) IS
    'gives an external table a partition that lies elsewhere; returns false if it exists';

CREATE FUNCTION hivefdw.drop_partition(tbl regclass, partition jsonb) RETURNS boolean
    AS 'MODULE_PATHNAME', 'hivefdw_drop_partition' LANGUAGE C STRICT;
COMMENT ON FUNCTION hivefdw.drop_partition IS
    'deletes the partitions that have these values, or makes an external table forget them; returns false if there are none';

CREATE FUNCTION hivefdw.create_location(tbl regclass) RETURNS boolean
    AS 'MODULE_PATHNAME', 'hivefdw_create_location' LANGUAGE C STRICT;
COMMENT ON FUNCTION hivefdw.create_location IS
    'makes the directory of an external table; returns false if it exists';

CREATE FUNCTION hivefdw.undrop(name text, as_name text DEFAULT NULL) RETURNS regclass
    AS 'MODULE_PATHNAME', 'hivefdw_undrop' LANGUAGE C;
COMMENT ON FUNCTION hivefdw.undrop IS
    'brings back the newest dropped table of that name, with its data';

CREATE FUNCTION hivefdw.adopt(tbl regclass, force boolean DEFAULT false) RETURNS void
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
