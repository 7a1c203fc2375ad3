\set ECHO none
--
-- For tests of reading.  read_as() puts each input in a file of its own, as the
-- second field of a row, and shows what a column of the given type makes of it.
-- Inputs are bytea literals, so '\377' is one byte and '\\' a backslash.
--
CREATE SEQUENCE test.directories;

CREATE FUNCTION hints_for(type text, inputs text[], options text DEFAULT '')
RETURNS TABLE (input text, result text, problem text, hint text)
LANGUAGE plpgsql SET client_min_messages = error AS $$
DECLARE
    directory text := test.path('values' || nextval('test.directories'));
BEGIN
    PERFORM test.write(directory || '/0', text '');
    EXECUTE format('CREATE FOREIGN TABLE test.one_value (n int, v %s) SERVER hive '
                   'OPTIONS (location %L, delimiter %L%s%s)',
                   type, directory, E'\t', CASE WHEN options !~ '\mformat ' THEN $f$, format 'text'$f$ END,
                   coalesce(', ' || nullif(options, ''), ''));
    FOREACH input IN ARRAY inputs LOOP
        PERFORM test.write(directory || '/0',
                           decode(E'1\t' || input || E'\n', 'escape'));
        result := NULL;
        hint := NULL;
        BEGIN
            SELECT CASE WHEN num_nulls(v) = 1 THEN 'NULL' ELSE format('%s', v) END
            INTO STRICT result FROM test.one_value;
        EXCEPTION WHEN data_exception OR integrity_constraint_violation THEN
            GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
        END;
        SELECT string_agg(reason, '; ') INTO problem FROM hivefdw.errors('test.one_value');
        input := '[' || input || ']';
        RETURN NEXT;
    END LOOP;
    DROP FOREIGN TABLE test.one_value;
END $$;

CREATE FUNCTION read_as(type text, inputs text[], options text DEFAULT '')
RETURNS TABLE (input text, result text, problem text)
BEGIN ATOMIC
    SELECT input, result, problem FROM hints_for(type, inputs, options);
END;

-- An external table "t" over one new file, in place of any earlier one.
CREATE PROCEDURE over_file(content bytea, columns text, options text DEFAULT '')
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM test.write('t/file', content);
    IF to_regclass('t') IS NOT NULL THEN
        DROP FOREIGN TABLE t;
    END IF;
    EXECUTE format('CREATE FOREIGN TABLE t (%s) SERVER hive OPTIONS (location %L%s)',
                   columns, test.path('t'), coalesce(', ' || nullif(options, ''), ''));
END $$;

CREATE PROCEDURE over_file(content text, columns text, options text DEFAULT '')
LANGUAGE plpgsql AS $$
BEGIN
    CALL over_file(convert_to(content, 'UTF8'), columns, options);
END $$;

\set SHOW_CONTEXT never
\pset format unaligned
\pset fieldsep ' | '
\pset footer off
\set ECHO all
