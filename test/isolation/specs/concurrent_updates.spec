# Transactions that change or lock rows of one table.  Rows 1 and 2 share a
# file, row 3 has its own, row -1 is in another archive, and rows 8 and 9 are
# in a heap partition.

setup
{
	CREATE TABLE events (id int, n int, owner int) PARTITION BY RANGE (id);
	CREATE FOREIGN TABLE cold PARTITION OF events FOR VALUES FROM (0) TO (8) SERVER hive;
	CREATE TABLE past PARTITION OF events FOR VALUES FROM (-9) TO (0) PARTITION BY RANGE (id);
	CREATE FOREIGN TABLE older PARTITION OF past DEFAULT SERVER hive;
	INSERT INTO events VALUES (-1, 0, 1);
	CREATE TABLE hot PARTITION OF events DEFAULT;
	INSERT INTO events VALUES (1, 0, 1), (2, 0, 1), (8, 0, 1), (9, 0, 1);
	INSERT INTO events VALUES (3, 0, 1);
	CREATE TABLE owners AS SELECT 1 AS owner;
}

teardown
{
	SET hivefdw.trash_retention = 0;
	DROP TABLE events, owners;
}

session a
setup		{ BEGIN; }
step a_add_1	{ UPDATE events SET n = n + 1 WHERE id = 1; }
step a_add_older	{ UPDATE events SET n = n + 1 WHERE id = -1; }
step a_direct	{ UPDATE cold SET n = n + 1 WHERE id = 3; }
step a_delete_1	{ DELETE FROM events WHERE id = 1; }
step a_lock_1	{ SELECT n FROM events WHERE id = 1 FOR UPDATE; }
step a_share_1	{ SELECT n FROM events WHERE id = 1 FOR SHARE; }
step a_join_8	{ UPDATE events e SET n = n + 1 FROM owners o WHERE o.owner = e.owner AND id = 8; }
step a_join_9	{ UPDATE events e SET n = n + 1 FROM owners o WHERE o.owner = e.owner AND id = 9; }
step a_new_owner	{ INSERT INTO owners VALUES (2); INSERT INTO events VALUES (4, 0, 2); UPDATE events SET owner = 2 WHERE id = 1; }
step a_compact	{ SELECT hivefdw.compact('cold'); }
step a_savepoint	{ SAVEPOINT s; }
step a_undo	{ ROLLBACK TO s; }
step a_commit	{ COMMIT; }
step a_rollback	{ ROLLBACK; }

session b
step b_repeatable	{ BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT sum(n) FROM events; }
step b_serializable	{ BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT sum(n) FROM events; }
step b_add_1	{ UPDATE events SET n = n + 10 WHERE id = 1 RETURNING n; }
step b_add_2	{ UPDATE events SET n = n + 10 WHERE id = 2 RETURNING n; }
step b_add_3	{ UPDATE events SET n = n + 10 WHERE id = 3 RETURNING n; }
step b_add_8	{ UPDATE events SET n = n + 10 WHERE id = 8 RETURNING n; }
step b_older_then_2	{ UPDATE events SET n = n + 10 WHERE id = -1; UPDATE events SET n = n + 10 WHERE id = 2; }
step b_direct	{ UPDATE older SET n = n + 10; }
step b_if_zero	{ DELETE FROM events WHERE id = 1 AND n = 0 RETURNING id; }
step b_join_1	{ UPDATE events e SET n = n + 10 FROM owners o WHERE o.owner = e.owner AND id = 1 RETURNING n; }
step b_join_8	{ UPDATE events e SET n = n + 10 FROM owners o WHERE o.owner = e.owner AND id = 8 RETURNING n; }
step b_orphans	{ DELETE FROM events e WHERE NOT EXISTS (SELECT FROM owners o WHERE o.owner = e.owner) RETURNING id; }
step b_insert	{ INSERT INTO events VALUES (5, 0, 1); }
step b_lock_1	{ SELECT n FROM events WHERE id = 1 FOR UPDATE; }
step b_share_1	{ SELECT n FROM events WHERE id = 1 FOR SHARE; }
step b_nowait	{ SELECT n FROM events WHERE id = 1 FOR UPDATE NOWAIT; }
step b_skip	{ SELECT id FROM events WHERE id IN (1, 8) FOR UPDATE SKIP LOCKED; }
step b_commit	{ COMMIT; }
step rows	{ SELECT string_agg(id || '=' || n, ' ' ORDER BY id) AS rows FROM events; }

# Under READ COMMITTED, the second waits and then sees what the first has done.
permutation a_add_1 b_add_1 a_commit rows
permutation a_add_1 b_add_2 a_commit rows
permutation a_add_1 b_join_1 a_commit rows
permutation a_add_1 b_if_zero a_commit rows
permutation a_add_1 b_add_1 a_rollback rows
permutation a_delete_1 b_add_1 a_commit rows
permutation a_compact b_add_1 a_commit rows
permutation a_savepoint a_add_1 b_add_1 a_undo a_commit rows

# It sees the other tables as of the same moment.
permutation a_new_owner b_orphans a_commit rows

# Readers, INSERT and changes to the heap partition do not wait.
permutation a_add_1 rows b_insert b_add_8 a_commit rows

# Joins that change only heap rows keep no lock, and do not deadlock.
permutation a_join_8 b_add_1 a_commit rows
permutation a_join_8 b_join_8 a_join_9 a_commit rows

# Meeting the archives in another order is no deadlock, even if a statement
# names one of them.
permutation a_add_1 b_older_then_2 a_add_older a_commit rows
permutation a_direct b_add_2 a_add_1 a_commit rows
permutation a_add_1 b_direct a_add_older a_commit rows

# SELECT FOR UPDATE and FOR SHARE
permutation a_lock_1 b_lock_1 a_add_1 a_commit
permutation a_lock_1 b_nowait b_skip b_add_8 a_commit
permutation a_share_1 b_share_1 b_add_1 a_commit

# At the higher levels a conflict fails, but a change to another file is none.
permutation b_repeatable a_add_1 b_add_1 a_commit b_commit rows
permutation b_repeatable a_add_1 b_add_1 a_rollback b_commit rows
permutation b_repeatable a_delete_1 a_commit b_join_1 b_commit rows
permutation b_repeatable a_add_1 a_commit b_lock_1 b_commit
permutation b_repeatable a_add_1 a_commit b_add_3 rows b_commit rows
permutation b_serializable a_add_1 b_add_1 a_commit b_commit rows
