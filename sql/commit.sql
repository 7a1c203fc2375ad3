--
-- What happens to staged files when a commit does not go smoothly.
--
\i test/setup.sql
CREATE FOREIGN TABLE t (id int, k int) SERVER hive OPTIONS (partitioned_by 'k');
CREATE VIEW staging AS SELECT count(*) FROM test.sh('ls warehouse/t/_hivefdw | sed -n /^stage-/p');
INSERT INTO t VALUES (1, 1);

-- Nothing could publish a prepared transaction.
BEGIN;
INSERT INTO t VALUES (2, 1);
PREPARE TRANSACTION 'regress_write';
BEGIN;
DROP FOREIGN TABLE t;
PREPARE TRANSACTION 'regress_drop';
BEGIN;
CREATE FOREIGN TABLE fresh (id int) SERVER hive;
PREPARE TRANSACTION 'regress_create';
SELECT *, test.exists('warehouse/fresh') FROM t;

-- A failure at commit takes it all back.
CREATE TABLE heap (id int UNIQUE DEFERRABLE INITIALLY DEFERRED);
BEGIN;
TRUNCATE t;
INSERT INTO heap VALUES (1), (1);
COMMIT;
SELECT * FROM t, staging;

-- So does the loss of the staged files, which is no reason to PANIC.
\set VERBOSITY sqlstate
BEGIN;
TRUNCATE t;
INSERT INTO t VALUES (2, 1);
SELECT test.sh('rm warehouse/t/_hivefdw/stage-*/*');
COMMIT;
SELECT * FROM t, staging;

-- A directory that cannot be written is found before commit, if it is so by then.
SELECT count(*) FROM test.sh('chmod 555 warehouse/t/k=1') \gset
INSERT INTO t VALUES (2, 1);
TRUNCATE t;
SELECT count(*) FROM test.sh('chmod 755 warehouse/t/k=1') \gset

-- Otherwise the commit warns.  Scans see all of it, and later commits wait their turn.
BEGIN;
INSERT INTO t VALUES (2, 2), (3, 1), (4, 4);
SELECT count(*) FROM test.sh('chmod 555 warehouse/t/k=1') \gset
COMMIT;
SELECT * FROM t, staging ORDER BY 1;
INSERT INTO t VALUES (5, 5);

-- Once it is possible, even a read-only transaction finishes the work.
SELECT count(*) FROM test.sh('chmod 755 warehouse/t/k=1') \gset
BEGIN READ ONLY;
SELECT * FROM t ORDER BY 1;
COMMIT;
TABLE staging;

-- The same for an overwrite that reuses a name, and for a DROP.
CREATE FOREIGN TABLE u (id int) SERVER hive;
SELECT test.write('in/a', E'1\n') \gset
SELECT hivefdw.load_data('u', '@scratch@/in/a');
SELECT test.write('in/a', E'2\n') \gset
BEGIN;
SELECT hivefdw.load_data('u', '@scratch@/in/a', overwrite => true);
SELECT count(*) FROM test.sh('chmod 555 warehouse/u') \gset
COMMIT;
SELECT * FROM u;
SELECT count(*) FROM test.sh('chmod 755 warehouse/u') \gset
SELECT hivefdw.cleanup();
SELECT test.sh('ls in; cat warehouse/u/a');

BEGIN;
DROP FOREIGN TABLE u;
SELECT count(*) FROM test.sh('chmod 555 warehouse') \gset
COMMIT;
SELECT count(*) FROM test.sh('chmod 755 warehouse') \gset
SELECT table_name, test.exists(location) FROM hivefdw.trash;
SELECT hivefdw.cleanup();
SELECT table_name, test.exists(location) FROM hivefdw.trash;
\set VERBOSITY default

-- A file that another program replaced after TRUNCATE listed it stays.
SELECT test.write('warehouse/t/k=1/theirs', E'6\n') \gset
BEGIN;
TRUNCATE t;
SELECT test.write('warehouse/t/k=1/theirs', E'66\n'), test.write('warehouse/t/k=2/new', E'7\n') \gset
COMMIT;
SELECT * FROM t ORDER BY 1;

-- Many statements share one staging directory, and many commits one row.
BEGIN;
DO $$
BEGIN
    FOR i IN 1..20 LOOP
        BEGIN
            INSERT INTO t VALUES (i, 9);
            PERFORM 1 / (i % 2);
        EXCEPTION WHEN division_by_zero THEN
        END;
    END LOOP;
END $$;
SELECT *, (SELECT count(*) AS files FROM test.sh('ls warehouse/t/_hivefdw/stage-*')) FROM staging;
COMMIT;
SELECT array_agg(id) FROM t WHERE k = 9;
INSERT INTO t VALUES (0, 0);
SELECT count(*) FROM hivefdw.commit_journal WHERE location LIKE '%/t';

-- A statement does not read what it is writing.
INSERT INTO t SELECT * FROM t UNION ALL SELECT * FROM t;
SELECT count(*) FROM t;

-- Through a partitioned parent.
CREATE TABLE parent (id int) PARTITION BY LIST (id);
CREATE FOREIGN TABLE child PARTITION OF parent FOR VALUES IN (1) SERVER hive;
INSERT INTO parent VALUES (1);
SELECT * FROM child;
TRUNCATE parent;
SELECT test.tree('warehouse/child');
