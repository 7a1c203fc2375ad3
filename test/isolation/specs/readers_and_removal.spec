# A reader keeps the files that it listed; whatever removes files waits for it,
# except compact().

setup
{
	CREATE FOREIGN TABLE t (id int, p text) SERVER hive OPTIONS (partitioned_by 'p');
	INSERT INTO t VALUES (1, 'a'), (2, 'b');
	INSERT INTO t VALUES (3, 'b');
}

teardown
{
	SET hivefdw.trash_retention = 0;
	SET client_min_messages = warning;
	DROP FOREIGN TABLE IF EXISTS t;
}

session reader
step r_open	{ BEGIN; DECLARE c CURSOR FOR SELECT id FROM t; FETCH 1 FROM c; }
step r_rest	{ FETCH ALL FROM c; }
step r_insert	{ BEGIN; INSERT INTO t VALUES (5, 'b'); }
step r_commit	{ COMMIT; }
step r_read	{ SELECT array_agg(id ORDER BY id) FROM t; }

session writer
setup		{ SET hivefdw.trash_retention = 0; }
step w_begin	{ BEGIN; }
step w_insert	{ INSERT INTO t VALUES (4, 'b'); }
step w_truncate	{ TRUNCATE t; }
step w_compact	{ SELECT hivefdw.compact('t'); }
step w_drop_part	{ SELECT hivefdw.drop_partition('t', jsonb_build_object('p', 'b')); }
step w_drop	{ DROP FOREIGN TABLE t; }
step w_commit	{ COMMIT; }
step w_rollback	{ ROLLBACK; }

# A commit does not wait for a scan, nor appear in the middle of one.
permutation r_open w_insert r_rest r_read r_commit

permutation r_open w_truncate r_rest r_commit r_read
permutation r_open w_compact r_rest r_commit r_read
permutation r_open w_drop_part r_rest r_commit r_read
permutation r_open w_drop r_rest r_commit r_read

# A reader that comes later waits for the outcome.
permutation w_begin w_truncate w_insert r_read w_commit
permutation w_begin w_truncate w_insert r_read w_rollback
permutation w_begin w_drop r_read w_commit
permutation w_begin w_drop r_read w_rollback

# TRUNCATE takes in what was committed while it waited.  compact() does not wait.
permutation r_insert w_truncate r_commit r_read
permutation r_insert w_compact r_commit r_read
