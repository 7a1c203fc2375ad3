-- Files that are still being written.
\i test/setup.sql
\i test/read_as.sql
\set rows 'SELECT to_json(t) FROM t;'

-- A finished file may lack its last line end.  In a growing one, that line waits.
CALL over_file(E'1,10\n3,12', 'id int, n int', $$format 'csv'$$);
:rows
ALTER FOREIGN TABLE t OPTIONS (growing 'true');
:rows
SELECT test.sh('echo 345 >>t/file');
:rows
CALL over_file(E'1,"a"\n2,"two\nli', 'id int, v text', $$format 'csv', growing 'true'$$);
:rows
CALL over_file(E'1,a\n2,12" pipe\n3,c\n4,', 'id int, v text', $$format 'csv', growing 'true'$$);
:rows
CALL over_file(E'1\ta\n2\ttwo\\\n', 'id int, v text', $$format 'copy', growing 'true'$$);
:rows
CALL over_file(E'{"id":1}\n{"id":2', 'id int', $$format 'json', growing 'true'$$);
:rows
CALL over_file(E'id=1\nid=2', 'id int', $$format 'regex', pattern 'id=(.*)', growing 'true'$$);
:rows
CALL over_file(E'#Version: 1.0\n#Fields: id', 'id int, v text', $$header 'match', growing 'true'$$);
SELECT count(*) FROM t;
CALL over_file(text 'id,', 'id int, v text', $$format 'csv', header 'match', growing 'true'$$);
:rows

-- Cut a file at every length.  Only whole rows are read, and no row goes away again.
CREATE FOREIGN TABLE cut (n int, v text, _filename text) SERVER hive
    OPTIONS (location '@scratch@/cut', format 'csv', growing 'true');
CREATE FUNCTION reads_whole_rows(extension text, command text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    good boolean;
BEGIN
    PERFORM test.sh(format($sh$
        seq 1000 1009 | sed 's/.*/&,"&\n&"/' | %s >whole; rm -rf cut; mkdir cut
        perl -0777 -ne 'for $n (0 .. length) { open F, sprintf ">cut/%%04d%s", $n; print F substr $_, 0, $n }' whole
        $sh$, command, extension));
    SELECT bool_and(whole AND rows >= before) AND max(rows) = 10 INTO good
    FROM (SELECT count(*) AS rows, lag(count(*), 1, 0) OVER (ORDER BY _filename) AS before,
                 bool_and(v = n || E'\n' || n) AS whole
          FROM cut GROUP BY _filename) AS files;
    RETURN good;
END $$;
SELECT command, reads_whole_rows(extension, command)
FROM (VALUES ('', 'cat'), ('.gz', 'gzip'), ('.zst', 'zstd -q'), ('.bz2', 'bzip2'), ('.xz', 'xz -0'), ('.lz4', 'lz4'))
    AS codecs (extension, command);

-- Without the option, a file that grows after it was listed is read to the end of its line.
CALL over_file(E'1,10\n', 'id int, n int', $$format 'csv'$$);
SELECT test.write('t/log', E'2,20\n3,12'), test.write('t/slow', E'5,50\n6,6');
BEGIN;
DECLARE tail CURSOR FOR TABLE t;
FETCH tail;
SELECT test.sh('printf "345\n4,40\n" >>t/log; printf 0 >>t/slow');
FETCH ALL FROM tail;
COMMIT;

CREATE FOREIGN TABLE managed (id int) SERVER hive OPTIONS (growing 'true');
