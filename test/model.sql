--
-- The tables and functions of test/t/model.pl.  Whatever is done to the
-- managed table "ours" is also done to the heap table "heap".
--
CREATE TABLE heap (id int, n int, p int);
CREATE FOREIGN TABLE ours (id int, n int, p int) SERVER hive OPTIONS (partitioned_by 'p');
INSERT INTO heap SELECT i, 0, i % 4 FROM generate_series(1, 40) i;
INSERT INTO ours TABLE heap;

-- Runs a statement on one table, and returns its rows in order.
CREATE FUNCTION answer(statement text, tbl text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    rows text[] := '{}';
    r record;
BEGIN
    FOR r IN EXECUTE replace(statement, 'TBL', tbl) LOOP
        rows := rows || r::text;
    END LOOP;
    RETURN ARRAY(SELECT unnest(rows) ORDER BY 1);
END $$;

-- Ours may find a conflict where a heap does not, since it has no row locks.
-- The reverse is a fault, unless it comes of the heap's own predicate locks.
CREATE PROCEDURE on_both(statement text) LANGUAGE plpgsql AS $$
DECLARE
    got text := answer(statement, 'ours');
    expected text;
BEGIN
    BEGIN
        expected := answer(statement, 'heap');
    EXCEPTION WHEN serialization_failure THEN
        ASSERT current_setting('transaction_isolation') = 'serializable', 'missed a conflict: ' || statement;
        RAISE;
    END;
    ASSERT got = expected, format('%s gave %s, not %s', statement, got, expected);
END $$;

CREATE PROCEDURE fetch_both(our_cursor refcursor, heap_cursor refcursor, count int) LANGUAGE plpgsql AS $$
DECLARE
    got text := answer(format('FETCH %s FROM TBL', count), our_cursor::text);
    expected text := answer(format('FETCH %s FROM TBL', count), heap_cursor::text);
BEGIN
    ASSERT got = expected, format('a cursor gave %s, not %s', got, expected);
END $$;

-- This compares the tables within one snapshot.
CREATE PROCEDURE compare() LANGUAGE plpgsql AS $$
DECLARE
    difference text := (SELECT string_agg(d::text, ' ')
                        FROM ((SELECT 'lost', * FROM heap EXCEPT ALL SELECT 'lost', * FROM ours)
                              UNION ALL
                              (SELECT 'extra', * FROM ours EXCEPT ALL SELECT 'extra', * FROM heap)) d);
BEGIN
    ASSERT difference IS NULL, difference;
END $$;

-- The rest is for clients that really race.  A change that has matched a row
-- holds our table's lock, so the heap table is changed in the same order.  Rows
-- 1 to 20 are never deleted, and so must always be found.
CREATE SEQUENCE new_ids START 1000;

CREATE PROCEDURE race(kind int, target int) LANGUAGE plpgsql AS $$
DECLARE
    statement text := CASE kind
        WHEN 1 THEN 'UPDATE TBL SET n = n + 1 WHERE id = %s RETURNING *'
        WHEN 2 THEN 'UPDATE TBL SET n = n + 1, p = (p + 1) %% 4 WHERE id = %s RETURNING *'
        WHEN 3 THEN 'UPDATE TBL SET n = n + 1 FROM generate_series(1, 2) WHERE id IN (%s, 1) RETURNING TBL.*'
        WHEN 4 THEN 'SELECT * FROM TBL WHERE id = %s FOR UPDATE'
        WHEN 5 THEN 'DELETE FROM TBL WHERE id = %s AND id > 20 RETURNING *'
        END;
    got text;
    expected text;
BEGIN
    IF statement IS NULL THEN
        CALL on_both(format('INSERT INTO TBL VALUES (%s, 0, %s) RETURNING *', nextval('new_ids'), target % 4));
        RETURN;
    END IF;

    statement := format(statement, target);
    got := answer(statement, 'ours');
    IF got = '{}' THEN
        ASSERT target > 20 OR kind = 5, 'found no row: ' || statement;
        RETURN;
    END IF;
    expected := answer(statement, 'heap');
    ASSERT got = expected, format('%s gave %s, not %s', statement, got, expected);
END $$;
