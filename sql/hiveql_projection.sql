--
-- Athena's partition projection, and partitions with their own location, in HiveQL.
--
\i test/setup.sql
\pset format unaligned
\pset tuples_only on
SET datestyle = 'ISO';
CREATE FUNCTION hql(script text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    detail text;
BEGIN
    PERFORM hivefdw.hiveql(replace(script, '~', test.path()));
    RETURN 'ok';
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
    RETURN replace(concat_ws(' ', SQLERRM, nullif(detail, '')), test.path(), '~');
END $$;
CREATE FUNCTION paths(tbl text) RETURNS text RETURN (
    SELECT replace(string_agg(option_value, ' ' ORDER BY option_name), test.path(), '~')
    FROM pg_foreign_table, pg_options_to_table(ftoptions)
    WHERE ftrelid = to_regclass(tbl) AND option_name IN ('location', 'partition_path'));
CREATE FUNCTION shown(tbl regclass) RETURNS text RETURN replace(hivefdw.show_create_table(tbl), test.path(), '~');
SELECT count(test.write('logs/' || path || '/a', n || E'\n'))
FROM unnest('{007/flow/eu/2024/05/01,007/flow/us/2024/05/02,008/flow/eu/2023/12/31,008/other/eu/2023/12/31}'::text[])
     WITH ORDINALITY AS files(path, n);

-- A string keeps the spelling of its directories, and a date is read from it.
SELECT hql($$
    CREATE EXTERNAL TABLE flow (n int) PARTITIONED BY (account string, region string, day string) LOCATION '~/logs/'
    TBLPROPERTIES ("projection.enabled" = "true", "projection.account.type" = "injected",
                   "projection.region.type" = "enum", "projection.region.values" = "eu,us",
                   "projection.day.type" = "date", "projection.day.range" = "2020/01/01,NOW", "projection.day.format" = "yyyy/MM/dd",
                   "storage.location.template" = "~/logs/${account}/flow/${region}/${day}/")$$), paths('flow');
SELECT * FROM flow WHERE day BETWEEN '2023/12/01' AND '2024/05/01' ORDER BY n;
SET client_min_messages = warning;
SELECT hql($$
    CREATE EXTERNAL TABLE dated (n int) PARTITIONED BY (day date, account int) LOCATION '~/unrelated'
    TBLPROPERTIES ('projection.enabled' = 'true', 'projection.account.type' = 'integer', 'projection.account.digits' = '3',
                   'projection.day.type' = 'date', 'projection.day.format' = 'yyyy/MM/dd',
                   'storage.location.template' = 'file://~/logs/${account}/flow/eu/${day}')$$), paths('dated');
SELECT * FROM dated ORDER BY n;

-- Handing a table back gives one with the same rows.
SELECT shown('dated');
SELECT hql(replace(shown('dated'), 'dated', 'dated_again')), hql(replace(shown('flow'), '`flow`', 'flow_again')), paths('dated_again'), paths('flow_again');
SELECT (SELECT array_agg(t ORDER BY n) FROM dated_again AS t), (SELECT array_agg(t ORDER BY n) FROM flow_again AS t);

-- Projection can be turned on and off later.
SELECT hql($$CREATE EXTERNAL TABLE later (n int) PARTITIONED BY (at timestamp) LOCATION '~/later'$$);
SELECT properties, hql(format('ALTER TABLE later SET TBLPROPERTIES (%s)', properties)), paths('later') FROM (VALUES
    ($$'projection.enabled'='true', 'projection.at.type'='date', 'projection.at.format'="yyyy-MM-dd'T'HH"$$),
    ($$'projection.at.range'='NOW-1YEARS,NOW'$$),
    ($$'projection.enabled'='true', 'projection.at.type'='date', 'projection.at.format'='YYYY/ww'$$),
    ($$'projection.enabled'='true', 'projection.at.type'='date', 'storage.location.template'='~/later/${day}'$$),
    ($$'projection.enabled'='true'$$),
    ($$'projection.enabled'='false'$$)) AS cases(properties);

-- Without projection, each partition is added with its location.  The directories beside them do not count.
SELECT hql($$
    CREATE EXTERNAL TABLE plain (n int) PARTITIONED BY (`date` date) LOCATION '~/logs/007/flow';
    ALTER TABLE plain ADD PARTITION (`date`='2024-05-01') LOCATION 'eu/2024/05/01'
                          PARTITION (`date`='2023-12-31') LOCATION '~/logs/008/flow/eu/2023/12/31/';
    ALTER TABLE plain ADD PARTITION (`date`='2024-05-01') LOCATION 'eu/2024/05/01';
    ALTER TABLE plain ADD IF NOT EXISTS PARTITION (`date`='2024-05-01') LOCATION 'us';
    INSERT INTO plain PARTITION (`date`='2025-01-01') VALUES (9)$$);
SELECT * FROM plain ORDER BY n;
SELECT hql($$ALTER TABLE plain ADD PARTITION (`date`='2024-05-01') LOCATION 'us'$$);
SELECT shown('plain');
SELECT hql($$ALTER TABLE plain DROP PARTITION (`date` > '2024-01-01')$$);
SELECT * FROM plain ORDER BY n;
SELECT hql('MSCK REPAIR TABLE plain');
SELECT * FROM plain ORDER BY n;
SELECT hql($$CREATE TABLE managed LIKE plain; ALTER TABLE managed ADD PARTITION (`date`='2024-05-01') LOCATION '~/logs'$$);
