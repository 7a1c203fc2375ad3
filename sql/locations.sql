--
-- How a location is spelled, and what a scan makes of what it finds there.
--
\i test/setup.sql
CREATE FUNCTION files_at(location text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
    detail text;
BEGIN
    EXECUTE format('CREATE FOREIGN TABLE t (line text, _filename text) SERVER hive OPTIONS (location %L)', location);
    SELECT string_agg(replace(_filename, test.path() || '/', ''), ' ' ORDER BY _filename) INTO result FROM t;
    DROP FOREIGN TABLE t;
    RETURN result;
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
    RETURN replace(SQLERRM || rtrim(': ' || detail, ': '), test.path() || '/', '');
END $$;
SELECT count(test.write(path, E'x\n'))
FROM unnest('{d/a.txt,d/b.csv,d/_c.txt,d/sub/e.txt,d/sub.txt,d/.tmp/f.txt,d[1]/g.txt,d1/h.txt}'::text[]) AS path;
\pset format unaligned

SELECT location, files_at(replace(location, '~', test.path()))
FROM unnest(ARRAY['~/d', '~//d/./sub/', 'file://~/d1', 'file:~/d1', 'FILE://localhost~/d1', '~/d/a.txt', '~/d/_c.txt',
                  '~/missing', '~/d/a.txt/x', 'd', '', '~/d/../d1', 'file://host/d', 'gs://bucket/d', 's3:///d',
                  's3a://key:secret@bucket/d', 'hdfs://a b/d']) AS location;

-- Globs skip hidden names, and give no file twice.
SELECT location, files_at(test.path(location))
FROM unnest(ARRAY['d/*.txt', 'd/*', 'd?/*', 'd/[ab].*', 'd/{a,b}.{txt,csv}', 'd/{a.txt,*.txt,sub,sub/*}',
                  '{d/sub,d{1,2}}', '*/*/*.txt', 'd[1]', 'd[12]', 'd/{a', 'd/*.gz', 'd/{.,x}./d1']) AS location;

-- Two stars match any number of directories, or none.
SELECT test.write('d/sub/deep/i.txt', E'x\n');
SELECT location, files_at(test.path(location))
FROM unnest(ARRAY['d/**/*.txt', 'd/**', '**/deep/*', 'd/**/**/e.txt', 'd/**.txt', 'd/s**.txt', 'd/**/sub/**/i.*',
                  'd/**/*.gz', 'missing/**']) AS location;
SELECT files_at(test.path(repeat('{a,b}', 40)));

-- Links are followed.  What cannot be read is an error, not a hang, unless it is hidden.
SELECT count(*) FROM test.sh($$
    mkdir links pipe hidden dangling self loop loop/a loop/b sealed
    ln -s ../d1 links/dir; ln -s ../d/a.txt links/file
    mkfifo pipe/p hidden/_p; ln -s nowhere hidden/.link; echo x >hidden/a
    ln -s nowhere dangling/link; ln -s link self/link
    ln -s ../b loop/a/to_b; ln -s ../a loop/b/to_a; chmod 0 sealed$$) \gset
SELECT location, files_at(test.path(location))
FROM unnest(ARRAY['links', 'pipe', 'pipe/p', 'pipe/*', 'hidden', 'dangling', 'dangling/link', 'self', 'loop/a',
                  'sealed', '/dev/zero']) AS location;
