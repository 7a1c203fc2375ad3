-- The journals are materialized views, because those are written to the WAL
-- but no publication can include them.  The library changes their rows
-- directly.  Each is defined as its own rows, so REFRESH changes nothing.
-- Neither is dumped: the rows mean nothing in another database.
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
