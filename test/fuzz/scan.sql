-- One table for each way of reading; test/fuzz/scan.c supplies the file.
DO $$
DECLARE
    options text[] := ARRAY[
        $o$delimiter ',', on_error 'set_null'$o$,
        $o$delimiter ',', on_error 'hive', escape '\', header '1'$o$,
        $o$delimiter ',,', on_error 'ignore', comment '#', last_column_takes_rest 'true'$o$,
        $o$format 'csv', on_error 'set_null', trim 'true'$o$,
        $o$format 'csv', on_error 'ignore', header 'match'$o$,
        $o$format 'csv', on_error 'set_null', footer '2', escape '\'$o$,
        $o$format 'opencsv', on_error 'hive'$o$,
        $o$format 'copy', delimiter ',', on_error 'set_null'$o$,
        $o$format 'csv', encoding 'SJIS', null_values '-,0'$o$,
        $o$format 'json', on_error 'set_null', comment '#'$o$,
        $o$format 'regex', on_error 'set_null', header '1', pattern '(\d*),(.*?)(?:,([^,]*)){0,2}(.)?(.?)(.?)(.*)()()'$o$];
BEGIN
    FOR i IN 1 .. cardinality(options) LOOP
        EXECUTE format('CREATE FOREIGN TABLE scan_%s (a int, b text, c numeric, d date, e float8,
                            f char(3), g timestamptz, h boolean, i numeric(9,2))
                        SERVER hive OPTIONS (location ''/nowhere'', %s)', i - 1, options[i]);
    END LOOP;
END $$;

CREATE TYPE scan_member AS (n int, list text[], doc jsonb);
ALTER FOREIGN TABLE scan_9 ADD j scan_member[], ADD k int[],
    ADD l jsonb OPTIONS (hive_type 'map<int,struct<a:array<double>>>');
