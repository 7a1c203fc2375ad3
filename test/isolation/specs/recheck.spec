# When a statement waits for a row that another transaction updates, it runs
# its plan again for the new version of that row.  Each statement here runs on
# the foreign table "files.f" and on the heap table "heap.f", which have the
# same rows, and "compare" checks that the results are the same.

setup
{
	CREATE SCHEMA files;
	CREATE SCHEMA heap;
	CREATE TABLE heap.f AS SELECT g AS id, g % 4 AS k, g * 10 AS v FROM generate_series(1, 12) AS g;
	CREATE FOREIGN TABLE files.f (id int, k int, v int) SERVER hive OPTIONS (partitioned_by 'k');
	INSERT INTO files.f TABLE heap.f;
	CREATE TABLE weights AS SELECT g AS id, g % 3 AS weight FROM generate_series(1, 12) AS g;
	ANALYZE weights;

	CREATE TABLE files.t AS SELECT g AS id, g AS k, 0::bigint AS total FROM generate_series(1, 2) AS g;
	CREATE TABLE heap.t AS TABLE files.t;
	CREATE TABLE statement (query text);

	CREATE PROCEDURE run(schema text) LANGUAGE plpgsql AS $$
	DECLARE
		query text := (SELECT query FROM public.statement);
	BEGIN
		PERFORM set_config('search_path', schema || ', public', true);
		EXECUTE query USING 60;
	END $$;
}

teardown
{
	SET client_min_messages = warning;
	SET hivefdw.trash_retention = 0;
	DROP SCHEMA files, heap CASCADE;
	DROP TABLE weights, statement;
	DROP PROCEDURE run;
}

session writer
step change	{ BEGIN; UPDATE files.t SET k = k + 1; UPDATE heap.t SET k = k + 1; }
step add_files	{ INSERT INTO files.f VALUES (13, 2, 1000); INSERT INTO heap.f VALUES (13, 2, 1000); }
step commit	{ COMMIT; }
step compare	{
	SELECT id, a.k, a.total, a::text = b::text AS same
	FROM files.t AS a FULL JOIN heap.t AS b USING (id) ORDER BY id;
}

# The scan returns groups.
step aggregate	{ INSERT INTO statement VALUES ('UPDATE t SET total = (SELECT sum(v) FROM f WHERE f.k = t.k)'); }
step whole_table	{ INSERT INTO statement VALUES ('UPDATE t SET total = (SELECT sum(v) FROM f WHERE f.id > t.k)'); }
step groups	{ INSERT INTO statement VALUES (
	'UPDATE t SET total = cardinality(ARRAY(SELECT id % 5 FROM f WHERE id > t.k GROUP BY 1 HAVING sum(v) > t.k * 50))'); }
step joined	{ INSERT INTO statement VALUES (
	'UPDATE t SET total = (SELECT sum(v * weight) FROM f JOIN weights USING (id) WHERE f.k = t.k)'); }
step in_where	{ INSERT INTO statement VALUES ('DELETE FROM t WHERE (SELECT max(v) FROM f WHERE f.k = t.k) <= 100'); }
step in_cte	{ INSERT INTO statement VALUES (
	'WITH s AS MATERIALIZED (SELECT k, sum(v) FROM f GROUP BY k) UPDATE t SET total = (SELECT sum FROM s WHERE s.k = t.k)'); }
step from_groups	{ INSERT INTO statement VALUES (
	'UPDATE t SET total = sum FROM (SELECT k, sum(v) FROM f GROUP BY k) AS s WHERE s.k IN (t.k, t.k - 1) AND s.k = t.id'); }

# The scan is in a subquery, and returns rows.
step filter	{ INSERT INTO statement VALUES ('UPDATE t SET total = (SELECT v FROM f WHERE f.id = t.k AND v < $1)'); }
step top_n	{ INSERT INTO statement VALUES ('UPDATE t SET total = (SELECT v FROM f WHERE f.k <= t.k ORDER BY v DESC LIMIT 1)'); }

# The scan is joined to the locked table, so its row is tested again.  In
# "lateral", the scan's own conditions depend on the locked row.
step update_from	{ INSERT INTO statement VALUES ('UPDATE t SET total = v FROM f WHERE f.id = t.id AND v > t.k * 6 AND v < $1'); }
step lateral	{ INSERT INTO statement VALUES (
	'WITH locked AS (SELECT t.id, new_k, v FROM t LEFT JOIN LATERAL (SELECT id, v, t.k AS new_k FROM f) AS s
	                 ON s.id = t.id AND v > t.k * 6 FOR UPDATE OF t)
	 INSERT INTO t SELECT id + 10, new_k, v FROM locked'); }
step for_update	{ INSERT INTO statement VALUES (
	'WITH locked AS (SELECT t.id, v FROM t JOIN f ON f.id = t.id AND v > t.k * 6 WHERE v < $1 FOR UPDATE)
	 INSERT INTO t SELECT id + 10, 0, v FROM locked'); }
step merge	{ INSERT INTO statement VALUES (
	'MERGE INTO t USING (SELECT * FROM f WHERE v < $1) AS s ON s.id = t.id
	 WHEN MATCHED THEN UPDATE SET total = s.v + (SELECT count(*) FROM f WHERE f.id > t.k)'); }

session on_files
step files	{ CALL run('files'); }

session on_heap
step heap	{ CALL run('heap'); }

permutation aggregate change files heap(files) commit compare
permutation groups change files heap(files) commit compare
permutation joined change files heap(files) commit compare
permutation in_where change files heap(files) commit compare
permutation in_cte change files heap(files) commit compare
permutation from_groups change files heap(files) commit compare
permutation filter change files heap(files) commit compare
permutation top_n change files heap(files) commit compare
permutation update_from change files heap(files) commit compare
permutation lateral change files heap(files) commit compare
permutation for_update change files heap(files) commit compare
permutation merge change files heap(files) commit compare

# The recheck does not see rows that came with the update.
permutation whole_table change add_files files heap(files) commit compare
