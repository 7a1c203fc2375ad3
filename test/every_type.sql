--
-- A heap table "every_type" with awkward values of every built-in type, and a
-- function that compares another table with it.
--
CREATE TYPE mood AS ENUM ('', ' calm ', E'a\tb');
CREATE TYPE pair AS (n int, s text);
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE TABLE every_type (id int);
INSERT INTO every_type SELECT generate_series(1, 12);

DO $do$
DECLARE
    kind record;
BEGIN
    FOR kind IN SELECT row_number() OVER () AS n, * FROM (VALUES
        ('text', ARRAY['', ' ', E'a\tb', E'a\nb\r\nc\r', '\N', '\.', '\', 'é"😀', E'\b\f\013\001', 'null', 'Total']),
        ('varchar(4)', '{"","abcd"," é "}'), ('char(3)', '{"",a,éé}'), ('name', '{""," x"}'),
        ('"char"', '{""," ",a,"\\201"}'), ('bool', '{t,f}'),
        ('int2', '{-32768,32767}'), ('int4', '{-2147483648,0}'),
        ('int8', '{-9223372036854775808,9223372036854775807}'),
        ('float4', '{NaN,-Infinity,-0,1e-45,3.4028235e38,0.1}'),
        ('float8', '{NaN,Infinity,-0,5e-324,1.7976931348623157e308,0.1,1e15}'),
        ('numeric', '{NaN,Infinity,-Infinity,1.500,1e40,-0.000000000000000000000001,12.000}'),
        ('numeric(6,2)', '{NaN,-9999.99,0}'), ('money', '{-12.50,1234567.89}'),
        ('bytea', ARRAY['', '\x00ff5c0a', 'abcd']),
        ('date', '{infinity,-infinity,"4713-01-01 BC",5874897-12-31,0001-01-01,2024-02-29}'),
        ('timestamp', '{infinity,"0044-03-15 12:00:00.5 BC","294276-12-31 23:59:59.999999","2024-01-01 00:00"}'),
        ('timestamptz', '{-infinity,"1800-01-01 00:00+00","0044-03-15 12:00+00 BC","12000-01-01 00:00+00","2024-10-27 01:30+00"}'),
        ('timestamp(0)', '{"2024-01-01 10:00:01"}'),
        ('time', '{24:00,00:00:00.000001}'), ('timetz', '{10:00+05:45}'),
        ('interval', '{"-1 year +2 days -00:00:01.5",0}'),
        ('uuid', '{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}'),
        ('json', ARRAY['{"a": 1,  "a": "\n"}', '"x"', '[]', '1.0e3']),
        ('jsonb', ARRAY['{"a": [1.50, "\t\\", null, {}]}', '"x"', '""', 'true', '1e3']),
        ('jsonpath', '{$.a}'),
        ('bit(3)', '{101}'), ('varbit', '{"",1}'),
        ('inet', '{::1,10.0.0.1/8}'), ('cidr', '{10.0.0.0/8}'),
        ('macaddr', '{08:00:2b:01:02:03}'), ('macaddr8', '{08:00:2b:01:02:03:04:05}'),
        ('point', ARRAY['(1,0.1)']), ('line', ARRAY['{1,2,3}']), ('lseg', ARRAY['[(0,0),(1,1)]']),
        ('box', ARRAY['(1,1),(0,0)']), ('path', ARRAY['[(0,0),(1,1)]']),
        ('polygon', ARRAY['((0,0),(1,1),(1,0))']), ('circle', ARRAY['<(0,0),1>']),
        ('tsvector', '{"","a:1 b"}'), ('tsquery', '{"a & b"}'),
        ('int4range', ARRAY['empty', '[1,)']), ('datemultirange', ARRAY['{}', '{[2024-01-01,2024-02-01)}']),
        ('oid', '{4294967295}'), ('regclass', '{pg_class}'), ('tid', ARRAY['(1,2)']), ('xid8', '{7}'),
        ('pg_lsn', '{1/A}'), ('pg_snapshot', ARRAY['1:5:2,3']), ('int2vector', '{"","1 2"}'),
        ('mood', ARRAY['', ' calm ', E'a\tb']), ('positive', '{1}'),
        ('pair', ARRAY['(,)', '(1,"")', E'(2,"a\t""b")']),
        ('int[]', ARRAY['{}', '{NULL}', '{{1,2},{3,4}}', '[0:1]={1,2}']),
        ('text[]', ARRAY['{""}', E'{"a\nb","\\\\",NULL,"NULL"}']),
        ('bytea[]', ARRAY['{"\\x00"}']), ('pair[]', ARRAY['{"(1,a)",NULL}'])
    ) AS kinds (type, samples) LOOP
        EXECUTE format('ALTER TABLE every_type ADD c%s %s', kind.n, kind.type);
        EXECUTE format('UPDATE every_type SET c%s = $1[id]::%s', kind.n, kind.type) USING kind.samples;
    END LOOP;
END $do$;

CREATE PROCEDURE like_every_type(name text, options text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE FOREIGN TABLE %I (%s) SERVER hive OPTIONS (%s)', name,
                   (SELECT string_agg(attname || ' ' || format_type(atttypid, atttypmod), ',' ORDER BY attnum)
                    FROM pg_attribute WHERE attrelid = 'every_type'::regclass AND attnum > 0), options);
END $$;

CREATE FUNCTION differences(other regclass)
RETURNS TABLE (id int, type text, expected text, actual text) LANGUAGE plpgsql AS $$
DECLARE
    name text;
BEGIN
    FOR name, type IN SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute
                      WHERE attrelid = 'every_type'::regclass AND attnum > 0 LOOP
        RETURN QUERY EXECUTE format(
            'SELECT id, $1, a.%1$I::text, b.%1$I::text FROM every_type a FULL JOIN %2$s b USING (id)
             WHERE a.%1$I::text IS DISTINCT FROM b.%1$I::text', name, other) USING type;
    END LOOP;
END $$;
