--
-- Each release opens what earlier ones left on disk.  test/data/formats has a
-- sample of every version, as another cluster wrote it; never change one.
--
\i test/setup.sql
SELECT count(*) FROM test.sh('cp -R @data@/formats/v1/. warehouse') \gset
SET client_min_messages = error;

-- A marker, and a staging directory that is not published yet.
CREATE FOREIGN TABLE pending (id int, k int, _filename text) SERVER hive
    OPTIONS (location '@scratch@/warehouse/pending', partitioned_by 'k',
             mode 'managed', table_id '0123456789abcdef0123456789abcdef');
SELECT id, k FROM pending;

-- With its row it has committed.  A copy of the database shows that, and adopt() finishes it.
CREATE TEMP TABLE new_commit_row AS
SELECT hashtextextended(location, 0), location, 'stage-0011223344556677-00112233445566778899aabbccddeeff' AS staging, 'hive' AS server
FROM test.path('warehouse/pending') AS location;
CALL test.edit_journal('hivefdw.commit_journal', 'INSERT INTO hivefdw.commit_journal TABLE new_commit_row');
SELECT id, k, test.exists('warehouse/pending/k=1/old') FROM pending ORDER BY 1;
SELECT hivefdw.adopt('pending');
SELECT to_json(test.tree('warehouse/pending', true));
INSERT INTO pending VALUES (4, 2);
SELECT id, k FROM pending ORDER BY 1;

-- A manifest of version 2.  The file that it merges has changed, so the compaction is revoked.
SELECT count(*) FROM test.sh('cp -R @data@/formats/v2/. warehouse') \gset
CREATE FOREIGN TABLE merging (id int) SERVER hive
    OPTIONS (location '@scratch@/warehouse/merging', mode 'managed', table_id '22222222222222222222222222222222');
UPDATE new_commit_row SET location = test.path('warehouse/merging'), hashtextextended = hashtextextended(test.path('warehouse/merging'), 0);
CALL test.edit_journal('hivefdw.commit_journal', 'INSERT INTO hivefdw.commit_journal TABLE new_commit_row');
SELECT id FROM merging ORDER BY 1;
SELECT hivefdw.adopt('merging');
SELECT name, to_json(test.read('warehouse/merging/' || name)) FROM test.tree('warehouse/merging') AS name;

-- A directory in the trash, and its note.
\set id fedcba9876543210fedcba9876543210
CREATE TEMP TABLE new_trash_row AS
SELECT hashtextextended(:'id', 0), timestamptz '2100-01-01',
       replace(test.read('warehouse/.hivefdw-trash/' || :'id' || '/_hivefdw/dropped'), '/srv/warehouse', :'warehouse');
CALL test.edit_journal('hivefdw.trash_journal', 'INSERT INTO hivefdw.trash_journal TABLE new_trash_row');
SELECT table_name, location, dropped_at, expires_at FROM hivefdw.trash;
RESET client_min_messages;
SELECT hivefdw.undrop('gone');
SELECT to_json(obj_description('gone'::regclass));
SELECT hivefdw.adopt('gone');
SELECT * FROM gone;

-- A later version is refused, not misread.
SELECT count(*) FROM test.sh($$sed -i '1s/1$/2/' warehouse/gone/_hivefdw/owner$$) \gset
SELECT * FROM gone;
DROP FOREIGN TABLE gone;
