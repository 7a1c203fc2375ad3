-- The journals are materialized views, because those are written to the WAL
-- but no publication can include them.  The library changes their rows
-- directly.  Each is defined as its own rows, so REFRESH changes nothing.
-- None is dumped: the rows mean nothing in another database.
CREATE FUNCTION hivefdw.journal_rows(journal name) RETURNS SETOF record
    AS 'MODULE_PATHNAME', 'hivefdw_journal_rows' LANGUAGE C STRICT;

-- A row here is what makes a transaction's staged files count as committed.
CREATE MATERIALIZED VIEW hivefdw.commit_journal USING heap AS
SELECT * FROM hivefdw.journal_rows('commit_journal')
    AS j (hash bigint, location text, staging text, server text);
CREATE INDEX commit_journal_hash ON hivefdw.commit_journal (hash);

-- A row here stands for a dropped table whose directory is in the trash.
CREATE MATERIALIZED VIEW hivefdw.trash_journal USING heap AS
SELECT * FROM hivefdw.journal_rows('trash_journal')
    AS j (hash bigint, due timestamptz, note text);
CREATE INDEX trash_journal_hash ON hivefdw.trash_journal (hash);
CREATE INDEX trash_journal_due ON hivefdw.trash_journal (due);

-- A row here stands for a commit to a managed table, for as long as a snapshot
-- or restore() may have to take it back.
CREATE MATERIALIZED VIEW hivefdw.history_journal USING heap AS
SELECT * FROM hivefdw.journal_rows('history_journal')
    AS j (hash bigint, number bigint, queue bigint, expires timestamptz,
          committed timestamptz, xid xid8, files_added bigint, bytes_added bigint,
          files_removed bigint, bytes_removed bigint, role oid, closes boolean,
          operation text, table_id text, location text, server text, token text,
          record text);
CREATE INDEX history_journal_number ON hivefdw.history_journal (hash, number);
CREATE INDEX history_journal_due ON hivefdw.history_journal (queue, expires);
