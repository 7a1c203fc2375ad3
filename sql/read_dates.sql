-- Dates and timestamps: nothing is guessed, and nothing dropped.
\i test/setup.sql
\i test/read_as.sql

SELECT * FROM read_as('date', ARRAY[' 2024-01-05 ', '2024/1/5', '2024.01.05', '20240105', '2024-Jan-05',
    '5 January 2024', '05-JAN-2024', '05JAN2024', 'Jan 5, 2024', 'Friday, January 5th, 2024', 'Sept. 5 2024',
    '2024-01-05 00:00:00', '2024-01-05T00:00:00.000Z', '1/5/2024 12:00 AM', '0044-03-15 BC', '12024-01-05', '-infinity',
    '01/02/2024', '13.02.2024', '24-01-05', '05-Jan-24', 'today', 'epoch', '2024-01', '2024-01/05', '45296',
    '2023-02-29', '0000-01-01', '2024-01-05 10:11', '9999999-01-01']);

SELECT * FROM read_as('timestamp', ARRAY['2024-01-05', '2024-01-05 1:02', '2024-01-05T10:11:12,5', '20240105T101112',
    '20240105101112', '2024-01-05 12:30 am', 'Jan 5, 2024, 1:02:03\342\200\257PM', '2024-01-05 24:00:00',
    '2024-01-05 10:11:12.1234567', '2024-01-05 10:11:12+00:00', 'Fri, 05 Jan 2024 10:11:12 GMT',
    '2024-01-05 10:11:12+02', '2024-01-05 10:11:12 CET', '2024-01-05 25:00', '2024-01-05 13:00 PM', 'now']);
SELECT * FROM read_as('timestamp(0)', ARRAY['2024-01-05 10:11:12.5', '2024-01-05 10:11:12.499']);

SET TimeZone = 'Europe/Berlin';
SELECT * FROM read_as('timestamptz', ARRAY['2024-01-05 10:11:12', '2024-07-05', '2024-03-31 02:30:00',
    '2024-01-05T10:11:12Z', '2024-01-05 10:11:12-0530', '05/Jan/2024:10:11:12 +0000', 'Fri Jan  5 10:11:12 PST 2024',
    '2024-01-05 10:11:12 +0900 JST', '2024-01-05 10:11:12 America/Lima', '2024-01-05 10:11:12 MSK',
    '0044-03-15 12:00:00+00 BC', '2024-01-05 10:11:12 Mars/Olympus', '2024-01-05 10:11:12 UTC+2']);
RESET TimeZone;

-- Templates must account for the whole value.
SELECT * FROM read_as('date', ARRAY['01/02/2024', '1.2.2024', '01/02/24', '01/02', '01/02/2024 x', '02/13/2024', '2024-02-01'],
    $$date_format 'DD/MM/YYYY'$$);
SELECT * FROM read_as($$date OPTIONS (date_format 'iso')$$, ARRAY['2024-02-01'], $$date_format 'DD/MM/YYYY'$$);
SELECT * FROM read_as('date', ARRAY['05-Jan-69', '05-jan-70'], $$date_format 'DD-Mon-YY'$$);
SELECT * FROM read_as('date', ARRAY['01022024', '1022024'], $$date_format 'DDMMYYYY'$$);
SELECT * FROM read_as('timestamp', ARRAY['2/1/2024 1:05:06 PM', '2/1/2024 12:05:06 AM', '2/1/2024', '2/1/2024 1:05'],
    $$timestamp_format 'MM/DD/YYYY HH12:MI:SS AM'$$);
SELECT * FROM read_as('timestamp', ARRAY['1.2.2024 12:05:06.7', '1.2.2024 13:05', '1.2.2024 13'],
    $$timestamp_format 'DD.MM.YYYY HH24:MI:SS.US'$$);
SELECT * FROM read_as('timestamp', ARRAY['1704449472', '-1.5', '1704449472000'], $$timestamp_format 'epoch'$$);
SELECT * FROM read_as('timestamptz', ARRAY['1704449472123', '0.5'], $$timestamp_format 'epoch_ms'$$);
SELECT * FROM read_as('date', ARRAY['86400', '86401'], $$date_format 'epoch'$$);

-- What to_char writes is read back as to_timestamp reads it.
CREATE FUNCTION differences(template text) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    PERFORM setseed(0.5);
    CALL over_file('', 'a text, b timestamptz', format('timestamp_format %L', template));
    PERFORM test.write('t/file', string_agg(v || E'\001' || v, E'\n'))
    FROM (SELECT to_char(timestamptz '1970-01-01' + random() * interval '36000 days', template) AS v
          FROM generate_series(1, 300)) AS sample;
    RETURN (SELECT 300 - count(*) FROM t WHERE b = to_timestamp(a, template));
END $$;
SELECT template, differences(template)
FROM unnest(ARRAY['YYYYMMDDHH24MISS', 'YYYY-MM-DD"T"HH24:MI:SS.FF3TZH:TZM', 'Day, DD Month YYYY', 'YYYY Mon',
    'FMMonth FMDDth, YYYY FMHH12:MI a.m.', 'YYDDD SSSS', 'IYYY-"W"IW-ID', 'J', 'DD/MM/YY HH24:MI:SS.MS']) AS template;

SELECT input, hint FROM hints_for('date', ARRAY['01/02/2024', '2024-01-05 10:11', '0000-00-00', '45296']);
SELECT input, hint FROM hints_for('timestamp', ARRAY['01/02/2024 10:11', '1704449472', '2024-01-05 10:11+02']);
SELECT input, hint FROM hints_for('date', ARRAY['02/13/2024'], $$date_format 'DD/MM/YYYY'$$);

-- Hive's rules, as of Hive 4.
SELECT * FROM read_as('date', ARRAY['2024-1-5', ' 2024-01-05', '24-01-05', '2024-01-05 10:11:12', '2024/01/05', '24-1-5', 'infinity'],
    $$on_error 'hive'$$);
SELECT * FROM read_as('timestamp', ARRAY['2024-1-5 1:2:3', '2024-01-05 10:11:12.999999999', '2024-01-05T10:11',
    '2024-01-05', '2024-01-05 10:11', '2024-01-05 24:00:00', '2024-01-05 10:11:12Z'], $$on_error 'hive'$$);
SELECT * FROM read_as('timestamp', ARRAY['Jan 5, 2024 10:11 PM', '1704449472123', '2024-01-05T10:11:12.5+02:00',
    'Fri, 5 Jan 2024 10:11:12 GMT', '2024-01-05 10:11:12', 'jan 5, 2024 10:11 pm'],
    $$on_error 'hive', hive_timestamp_formats 'MMM d\, yyyy hh:mm a,millis,iso8601,rfc1123'$$);

-- Fractions with more digits than PostgreSQL keeps.
SELECT * FROM read_as('timestamp', '{07-MAR-21 04.05.06.123456789 PM,07-MAR-21 04.05.06.5 AM,07-MAR-21 04.05.06.1234567891 AM}',
    $$timestamp_format 'DD-MON-YY HH12.MI.SS.US AM'$$);
SELECT * FROM read_as('timestamp', '{2021-03-07 04:05:06.1234567}', $$timestamp_format 'YYYY-MM-DD HH24:MI:SS.FF7'$$);
