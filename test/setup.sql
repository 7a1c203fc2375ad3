\set ECHO none
--
-- The start of every regression test, in the empty database that
-- test/harness/launcher made for it.  Provides:
--
--   :scratch    an empty directory that the server can write
--   :warehouse  the warehouse of server "hive", inside it
--   :data       a copy of test/data
--
-- and the functions below, whose relative paths start at :scratch.
--
\getenv scratch HIVEFDW_SCRATCH
\getenv data HIVEFDW_DATA
\set warehouse :scratch '/warehouse'
\set make_scratch 'mkdir ' :scratch ' ' :warehouse
COPY (SELECT WHERE false) TO PROGRAM :'make_scratch';

CREATE EXTENSION hivefdw;
CREATE SERVER hive FOREIGN DATA WRAPPER hivefdw OPTIONS (warehouse :'warehouse');

CREATE SCHEMA test;
GRANT USAGE ON SCHEMA test TO PUBLIC;

CREATE FUNCTION test.path(path text DEFAULT '') RETURNS text IMMUTABLE
RETURN CASE WHEN path LIKE '/%' THEN path ELSE rtrim(:'scratch' || '/' || path, '/') END;

CREATE FUNCTION test.data(path text DEFAULT '') RETURNS text IMMUTABLE
RETURN rtrim(:'data' || '/' || path, '/');

CREATE FUNCTION test.shell_quote(word text) RETURNS text IMMUTABLE
RETURN '''' || replace(word, '''', '''\''''') || '''';

-- Run a statement that changes a journal, which SQL otherwise cannot do.
CREATE PROCEDURE test.edit_journal(journal regclass, statement text) LANGUAGE plpgsql AS $$
BEGIN
    UPDATE pg_class SET relkind = 'r', relhasrules = false WHERE oid = journal;
    EXECUTE statement;
    UPDATE pg_class SET relkind = 'm', relhasrules = true WHERE oid = journal;
END $$;

-- Run a shell command in :scratch and return its lines.  Failure is an error.
CREATE FUNCTION test.sh(command text) RETURNS SETOF text
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    capture text := test.path() || '.' || pg_backend_pid();
    output text;
BEGIN
    EXECUTE format('COPY (SELECT WHERE false) TO PROGRAM %L',
        format(E'cd %s && (%s\n) >%s 2>&1; printf %%3d $? >>%3$s',
               test.path(), command, capture));
    output := pg_read_file(capture);
    EXECUTE format('COPY (SELECT WHERE false) TO PROGRAM %L', 'rm ' || capture);
    IF right(output, 3) <> '  0' THEN
        RAISE 'command failed: %', command USING DETAIL = rtrim(left(output, -3), E'\n');
    END IF;
    RETURN QUERY SELECT string_to_table(regexp_replace(output, '\n?  0$', ''), E'\n');
END $$;

-- Write a file, making its parents.
CREATE FUNCTION test.write(path text, content bytea) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    EXECUTE format('COPY (SELECT %L) TO PROGRAM %L',
        translate(encode(content, 'base64'), E'\n', ''),
        format('f=%s; mkdir -p "${f%%/*}" && base64 -d >"$f"',
               test.shell_quote(test.path(path))));
END $$;

CREATE FUNCTION test.write(path text, content text) RETURNS void
BEGIN ATOMIC
    SELECT test.write(path, convert_to(content, 'UTF8'));
END;

CREATE FUNCTION test.read(path text) RETURNS text SECURITY DEFINER
RETURN pg_read_file(test.path(path));

CREATE FUNCTION test.read_bytes(path text) RETURNS bytea SECURITY DEFINER
RETURN pg_read_binary_file(test.path(path));

CREATE FUNCTION test.exists(path text) RETURNS boolean SECURITY DEFINER
RETURN (pg_stat_file(test.path(path), true)).size IS NOT NULL;

-- All that is below a directory, with a slash after each subdirectory.  Names
-- that start with "_" or "." are left out unless hidden is true.  A table's
-- history is always left out, since its names are random.
CREATE FUNCTION test.tree(path text DEFAULT '', hidden boolean DEFAULT false)
RETURNS SETOF text
BEGIN ATOMIC
    SELECT entry
    FROM test.sh(format($$cd %s && find . -mindepth 1 -type d -printf '%%P/\n' -o -printf '%%P\n'$$,
                        test.shell_quote(test.path(path)))) AS entry
    WHERE (hidden OR entry !~ '(^|/)[._]') AND entry !~ '_hivefdw/(history|removed)/'
    ORDER BY entry COLLATE "C";
END;

\set ECHO all
