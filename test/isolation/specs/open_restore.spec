# While a transaction that restores or takes over a directory is open, nobody
# else may come to rely on that directory, and it is no orphan.

setup
{
	SET client_min_messages = warning;
	DO $$ BEGIN PERFORM test.sh('rm -rf warehouse/s.db'); END $$;
	CREATE SCHEMA s;
	CREATE FOREIGN TABLE s.t (id int) SERVER hive;
	INSERT INTO s.t VALUES (1);
}

teardown
{
	SET hivefdw.trash_retention = 0;
	DROP SCHEMA s CASCADE;
	RESET hivefdw.trash_retention;
}

session s1
step drop1		{ DROP FOREIGN TABLE s.t; }
step begin1		{ BEGIN; }
step undrop1	{ SELECT hivefdw.undrop('s.t'); }
step orphan1	{ DO $$ BEGIN PERFORM test.sh('cp -a warehouse/s.db/t warehouse/s.db/copy'); END $$; }
step purge1		{ SET hivefdw.trash_retention = 0; DROP FOREIGN TABLE s.t; RESET hivefdw.trash_retention; }
step claim1		{ CREATE FOREIGN TABLE s.one (id int) SERVER hive OPTIONS (location '@scratch@/warehouse/s.db/copy', mode 'managed'); }
step create1	{ CREATE FOREIGN TABLE s.one (id int) SERVER hive; }
step commit1	{ COMMIT; }
step rollback1	{ ROLLBACK; }
step read1		{ TABLE s.t; }

session s2
step cleanup2	{ SELECT hivefdw.cleanup(); }
step claim2		{ CREATE FOREIGN TABLE s.two (id int) SERVER hive OPTIONS (location '@scratch@/warehouse/s.db/t', mode 'managed'); }
step claim_copy2 { CREATE FOREIGN TABLE s.two (id int) SERVER hive OPTIONS (location '@scratch@/warehouse/s.db/copy', mode 'managed'); }
step external2	{ CREATE FOREIGN TABLE s.ext (id int) SERVER hive OPTIONS (location '@scratch@/warehouse/s.db/t', writable 'true'); }
step on_new2	{ CREATE FOREIGN TABLE s.ext (id int) SERVER hive OPTIONS (location '@scratch@/warehouse/s.db/one', writable 'true'); }
step manage2	{ ALTER FOREIGN TABLE s.ext OPTIONS (ADD mode 'managed'); }
step insert2	{ INSERT INTO s.ext VALUES (2); }
step read2		{ SELECT * FROM s.ext ORDER BY 1; }

# A rollback would take another table's rows to the trash.
permutation drop1 begin1 undrop1 cleanup2 claim2 external2 manage2 insert2 rollback1 undrop1 read1
permutation drop1 begin1 undrop1 external2 insert2 commit1 insert2 read2

# An orphan stops being one as soon as it is claimed.
permutation orphan1 purge1 cleanup2 begin1 claim1 cleanup2 claim_copy2 rollback1 claim_copy2

# A CREATE that rolls back removes only what it made.
permutation begin1 create1 cleanup2 on_new2 insert2 rollback1 read2
