-- Long intermediate values must not be held for a whole batch at once.
\i test/setup.sql
\i test/pushdown.sql

SELECT test.twins('t', 'id int, name text', $$SELECT i, chr(97 + i % 26) || i % 10 FROM generate_series(1, 1100) AS i$$);
ANALYZE t;
SET work_mem = '1MB';
SET test.peak = 0;

-- Return the value, and every so often note how much memory is in use.
CREATE FUNCTION watch(id int, value anyelement) RETURNS anyelement LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF id % 100 = 0 THEN
        PERFORM set_config('test.peak', greatest(current_setting('test.peak')::bigint, sum(total_bytes))::text, false)
        FROM pg_backend_memory_contexts;
    END IF;
    RETURN value;
END $$;

-- Each value below has 60 kB or more, so those of one batch would take 60 MB.
CREATE PROCEDURE try(query text) LANGUAGE plpgsql AS $$
DECLARE
    heap text := test.answer(query, 'heap');
    before bigint := (SELECT sum(total_bytes) FROM pg_backend_memory_contexts);
    files text;
BEGIN
    SET test.peak = 0;
    files := test.answer(query, 'public');
    RAISE NOTICE '%, same: %, small: %', substring(files FROM '^\d+ rows'), files = heap,
        current_setting('test.peak')::bigint BETWEEN 1 AND before + 16e6;
END $$;

-- In the arguments of aggregates, also after others have taken their rows
CALL try('SELECT max(watch(id, length(repeat(name, 30000)))) FROM t');
CALL try('SELECT id % 7, count(*), sum(watch(id, length(repeat(name, 30000)))), sum(id), min(upper(repeat(name, 30000))) FROM t GROUP BY 1');
CALL try('SELECT id, max(watch(id, repeat(name, 30000))) FROM t GROUP BY 1');
CALL try('SELECT name, count(*), count(DISTINCT watch(id, repeat(name, 30000) || id)) FROM t GROUP BY 1');
CALL try('SELECT sum(watch(id, cardinality(array_fill(id, array[15000])))) FROM t');

-- In filters, which still guard what follows them
CALL try('SELECT id FROM t WHERE watch(id, length(repeat(name, 30000))) > id * 100');
CALL try('SELECT id FROM t WHERE watch(id, length(repeat(name, 30000))) < id * 100 LIMIT 3');
CALL try('SELECT count(*) FILTER (WHERE watch(id, repeat(name, 30000)) LIKE ''a%''), sum(id) FROM t');
CALL try('SELECT sum(CASE WHEN watch(id, repeat(name, 30000)) IS NULL THEN 1 / (id - id) ELSE 1 END) FROM t');

-- In keys
CALL try('SELECT watch(id, repeat(name, 30000) || id), count(*) FROM t GROUP BY 1');
CALL try('SELECT id FROM t ORDER BY md5(watch(id, repeat(name, 30000))), id LIMIT 3');
CALL try('SELECT id FROM t ORDER BY id / 2000, watch(id, repeat(name, 30000) || id) DESC LIMIT 3');

-- In what the interpreter computes, and in what a memo would keep
CALL try('SELECT max(watch(id, length(greatest(repeat(name, 30000), name)))) FROM t');
CALL try('SELECT max(watch(id, md5(repeat(id::text, 30000)))) FROM t');

-- Where one long constant is copied for each row
CALL try('SELECT id, max(CASE WHEN id > 0 THEN repeat(''x'', 60000) END), sum(watch(id, 1)) FROM t GROUP BY 1');
CALL try('SELECT sum(watch(id, length(upper(CASE WHEN id > 0 THEN repeat(''x'', 60000) END)))) FROM t');

-- Where they begin in the middle of a batch, and where one is beyond the limit by itself
CALL try('SELECT sum(watch(id, length(repeat(name, CASE WHEN id > 500 THEN 60000 ELSE 1 END)))) FROM t');
CALL try('SELECT sum(watch(id, length(repeat(name, CASE WHEN id = 500 THEN 600000 ELSE 1 END)))), count(*) FROM t');
