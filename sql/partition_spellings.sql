--
-- A partition is found by its value, however its directory spells that.
--
\i test/setup.sql
SET datestyle = 'ISO, MDY';

-- What partitions() gives, the other functions take.
CREATE FOREIGN TABLE days (id int, day date OPTIONS (date_format 'DD-MM-YYYY')) SERVER hive
    OPTIONS (partitioned_by 'day');
INSERT INTO days VALUES (1, '2024-01-02'), (2, '2024-02-01'), (3, '2024-03-01');
SELECT partition, directory FROM hivefdw.partitions('days');
SELECT hivefdw.drop_partition('days', partition) FROM hivefdw.partitions('days') WHERE directory = 'day=01-02-2024';
TABLE days;
SELECT hivefdw.hiveql($$ALTER TABLE days DROP PARTITION (day > '2024-02-15')$$) \gset
TABLE days;

-- An overwrite replaces equal values and no others, whatever the session's settings.
CREATE FOREIGN TABLE amounts (id int, amount numeric) SERVER hive OPTIONS (partitioned_by 'amount');
INSERT INTO amounts VALUES (1, 1.0), (2, 2.0);
SELECT hivefdw.insert_overwrite('amounts', 'SELECT 3', '{"amount": 1.00}'),
       hivefdw.insert_overwrite('amounts', 'SELECT 4, 2.00');
TABLE amounts;
CREATE FOREIGN TABLE ratios (id int, ratio float8) SERVER hive OPTIONS (partitioned_by 'ratio');
INSERT INTO ratios VALUES (1, 0.3);
SET extra_float_digits = 0;
SELECT hivefdw.insert_overwrite('ratios', 'SELECT 2, 0.30000000000000004'),
       hivefdw.insert_overwrite('ratios', 'SELECT 3', '{"ratio": 0.30000000000000004}');
RESET extra_float_digits;
SELECT * FROM ratios ORDER BY id;

-- A transaction lists a large directory once, and must keep up with what follows.
CREATE FOREIGN TABLE t (id int, p int) SERVER hive OPTIONS (partitioned_by 'p');
INSERT INTO t SELECT i, i FROM generate_series(1, 50) AS i;
SELECT test.write('warehouse/t/p=01/old', E'0\n'), test.write('warehouse/t/P=2/old', E'0\n'),
       test.write('warehouse/t/p=060/old', E'0\n'), test.write('warehouse/t/p=061/old', E'0\n'),
       test.write('warehouse/t/p=062/old', E'0\n') \gset
CREATE FUNCTION added(p int) RETURNS boolean RETURN hivefdw.add_partition('t', jsonb_build_object('p', p));
CREATE FUNCTION dropped(p int) RETURNS boolean RETURN hivefdw.drop_partition('t', jsonb_build_object('p', p));
BEGIN;
SELECT added(60), added(70), added(70), dropped(70), dropped(70), dropped(60), dropped(60), added(60);
SELECT added(NULL), added(NULL), dropped(NULL), dropped(1), hivefdw.insert_overwrite('t', 'SELECT 7', '{"p": 2}');
INSERT INTO t VALUES (1, 71);
SELECT added(71), dropped(71);

-- Another program's partition: at once if spelled as usual, else once it has been seen.
SELECT test.write('warehouse/t/p=72/new', E'0\n') \gset
SELECT dropped(72);
SELECT test.write('warehouse/t/p=073/new', E'0\n') \gset
SELECT count(*) FROM t WHERE p = 73;
SELECT dropped(73);

-- A rollback brings back what the last listing lacked.
SAVEPOINT s;
SELECT dropped(61), count(*) FROM t WHERE p = 62;
SELECT count(*) FROM t WHERE p = 61;
SELECT dropped(61);
ROLLBACK TO s;
SELECT dropped(61);

-- Under other options the same names have other values.
SELECT hivefdw.remove_file('t', 'p=062/old') \gset
ALTER FOREIGN TABLE t ALTER p OPTIONS (null_values '062');
SELECT dropped(62), dropped(NULL);
COMMIT;
SELECT directory, files FROM hivefdw.partitions('t') WHERE directory !~ '^p=([3-9]|[1-4][0-9]|50)$';
SELECT count(*), sum(id) FROM t;
