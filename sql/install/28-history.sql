CREATE FUNCTION hivefdw.history(tbl regclass) RETURNS TABLE (
    committed_at timestamptz,
    role regrole,
    operation text,
    files_added bigint,
    bytes_added bigint,
    files_removed bigint,
    bytes_removed bigint,
    expires_at timestamptz
) AS 'MODULE_PATHNAME', 'hivefdw_history' LANGUAGE C STRICT;
COMMENT ON FUNCTION hivefdw.history IS
    'the commits to a managed table that can still be undone, oldest first';

CREATE FUNCTION hivefdw.restore(tbl regclass, at timestamptz) RETURNS bigint
    AS 'MODULE_PATHNAME', 'hivefdw_restore' LANGUAGE C STRICT;
COMMENT ON FUNCTION hivefdw.restore IS
    'gives a managed table the rows that it had at a time; returns the number of commits undone';

CREATE FUNCTION hivefdw.remove_file(tbl regclass, path text) RETURNS void
    AS 'MODULE_PATHNAME', 'hivefdw_remove_file' LANGUAGE C STRICT;
COMMENT ON FUNCTION hivefdw.remove_file IS 'takes one file out of a managed table';

CREATE FUNCTION hivefdw.purge_history(tbl regclass) RETURNS bigint
    AS 'MODULE_PATHNAME', 'hivefdw_purge_history' LANGUAGE C STRICT;
COMMENT ON FUNCTION hivefdw.purge_history IS
    'deletes the removed files of a table that no snapshot needs; returns their size';
