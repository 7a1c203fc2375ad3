# A managed table shows each reader what a heap table would, on any store.
use strict;
use warnings;

use TestStore qw(store_node);
use Test::More;

my ($node, $store) = store_node(
	'main',
	allows_streaming => 1,
	conf => "autovacuum = off\nmax_worker_processes = 4");
my $tables = 0;
my ($t, $heap);

sub query
{
	my ($sql) = @_;

	return $node->safe_psql('postgres', $sql);
}

# The statement for our table, and then the same for the heap table.
sub both
{
	my ($sql) = @_;

	return ($sql =~ s/TBL/$t/gr) . ';' . ($sql =~ s/TBL/$heap/gr) . ';';
}

sub commit_both
{
	my ($sql) = @_;

	return query('BEGIN;' . both($sql) . 'COMMIT');
}

# Two tables with ids 1 to 12.  Ours has three files in each of two partitions.
sub make_tables
{
	$tables++;
	($t, $heap) = ("t$tables", "heap$tables");
	query(
		"CREATE FOREIGN TABLE $t (id int, p int) SERVER hive OPTIONS (partitioned_by 'p');
		 CREATE TABLE $heap (id int, p int)");
	commit_both("INSERT INTO TBL SELECT i, i % 2 FROM generate_series($_, $_ + 3) AS i")
	  foreach 1, 5, 9;
	return;
}

sub ids
{
	my ($table) = @_;

	return "SELECT coalesce(string_agg(id::text, ' ' ORDER BY id), 'none') FROM $table";
}

sub sorted
{
	my ($lines) = @_;

	return join ' ', sort { $a <=> $b } split ' ', $lines;
}

sub agrees
{
	my ($session, $expected, $name) = @_;

	is( $session->query_safe(ids($t) . ';' . ids($heap)),
		"$expected\n$expected", $name);
	return;
}

sub hidden_files
{
	return scalar grep { m{^_hivefdw/removed/} } $store->all_files("warehouse/$t");
}

my $all = join ' ', 1 .. 12;
my $reader = $node->background_psql('postgres');

subtest 'REPEATABLE READ repeats' => sub {
	make_tables();
	$reader->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1');
	commit_both('INSERT INTO TBL VALUES (13, 1), (14, 2)');
	query("SELECT hivefdw.drop_partition('$t', '{\"p\": 0}'); DELETE FROM $heap WHERE p = 0");
	agrees($reader, $all, 'after an INSERT and a dropped partition');
	query("SELECT hivefdw.compact('$t')");
	commit_both('UPDATE TBL SET id = 100 WHERE id = 3');
	agrees($reader, $all, 'after a compaction and an UPDATE');
	is( $reader->query_safe("SELECT count(*) FROM hivefdw.files('$t')"),
		6, 'files() has the same snapshot');
	$reader->query_safe(both('INSERT INTO TBL VALUES (15, 0)'));
	agrees($reader, "$all 15", 'its own rows are added to that');
	$reader->query_safe('COMMIT');
	agrees($reader, '1 5 7 9 11 13 14 15 100', 'the next transaction sees all');

	$reader->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1');
	query("SELECT hivefdw.compact('$t')");
	$reader->query_safe(both('TRUNCATE TBL; INSERT INTO TBL VALUES (16, 1)'));
	agrees($reader, '16', 'its own TRUNCATE hides the files of its snapshot too');
	$reader->query_safe('COMMIT');
};

subtest 'cursors' => sub {
	make_tables();
	$reader->query_safe('BEGIN;' . both('INSERT INTO TBL VALUES (13, 1)'));
	$reader->query_safe(both("DECLARE ${_}_TBL CURSOR FOR SELECT id FROM TBL")) foreach qw(a b);
	commit_both('INSERT INTO TBL VALUES (14, 0)');
	$reader->query_safe('SAVEPOINT s;'
		  . both('INSERT INTO TBL VALUES (15, 2)')
		  . "SELECT hivefdw.compact('$t');"
		  . both('DELETE FROM TBL WHERE id IN (1, 13)'));
	is(sorted($reader->query_safe("FETCH ALL FROM a_$_")), "$all 13", "no later change shows in $_")
	  foreach $t, $heap;

	my $first = $reader->query_safe("FETCH 1 FROM b_$t");

	$reader->query_safe('ROLLBACK TO s');
	is(sorted("$first " . $reader->query_safe("FETCH ALL FROM b_$t")),
		"$all 13", 'a rollback in the middle of a scan takes nothing from it');
	$reader->query_safe('COMMIT');
	agrees($reader, "$all 13 14", 'the outcome');
};

subtest 'a reader finds the files that have gone since it listed them' => sub {
	make_tables();

	# There are more files than a remote store reads ahead.
	query("INSERT INTO $t SELECT i, i FROM generate_series(13, 90) AS i");
	my $first =
	  $reader->query_safe("BEGIN; DECLARE c CURSOR FOR SELECT id FROM $t; FETCH 1 FROM c");

	query("SET hivefdw.trash_retention = 0; SELECT hivefdw.compact('$t');
		   DELETE FROM $t; INSERT INTO $t VALUES (0, 0); SELECT hivefdw.cleanup()");
	is(sorted("$first " . $reader->query_safe('FETCH ALL FROM c')),
		join(' ', 1 .. 90), 'the cursor has all its rows');
	is(hidden_files(), 86, 'its snapshot keeps them');
	$reader->query_safe('COMMIT');
	query("INSERT INTO $t VALUES (0, 0)");
	is(hidden_files(), 0, 'until it ends and somebody writes');
};

# Runs a query, and "meanwhile" at the moment when it calls pause().
sub run_with_pause
{
	my ($sql, $meanwhile) = @_;
	my $holder = $node->background_psql('postgres');

	$holder->query_safe('SELECT pg_advisory_lock(1)');
	$reader->query_until(qr/started/, "\\echo started\n$sql;\n");
	$node->poll_query_until('postgres',
		"SELECT count(*) > 0 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted")
	  or BAIL_OUT('the query did not wait');
	$meanwhile->();
	$holder->quit;
	return $reader->query_safe('SELECT') =~ s/\s+$//r;
}

query(
	q{CREATE FUNCTION pause(n int) RETURNS int STABLE PARALLEL SAFE LANGUAGE plpgsql
	  AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN n; END'});

subtest 'the scans of one statement agree' => sub {
	make_tables();
	is( run_with_pause(
			"SELECT (SELECT sum(id) FROM $t WHERE p = 0), pause(0),
					(SELECT sum(id) FROM $t WHERE p = 1), (SELECT sum(id) FROM $t WHERE p < 1)",
			sub {
				query("UPDATE $t SET p = 1 WHERE id = 2");
				$store->put("warehouse/$t/p=0/other", "1000\n");
			}),
		'42|0|36|42',
		'about a commit, and about the file of another program');
};

subtest 'parallel workers' => sub {
	make_tables();
	query("INSERT INTO $t SELECT i, i FROM generate_series(13, 90) AS i");
	$reader->query_safe(
		'SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
		 SET min_parallel_table_scan_size = 0; SET parallel_leader_participation = off;
		 SET hivefdw.split_size = 64');
	my $sql = "SELECT sum(pause(id)) FROM $t";

	like($reader->query_safe("EXPLAIN $sql"), qr/Parallel Foreign Scan/, 'the plan');
	is(run_with_pause($sql, sub { query("DELETE FROM $t") }), 4095, 'find the files too');
	$reader->query_safe('RESET ALL');
};

subtest 'SERIALIZABLE' => sub {
	my $skew = 'INSERT INTO TBL SELECT sum(id), 0 FROM TBL';
	my %orders = (
		'both read before either commits' => [ $skew, 'COMMIT' ],
		'one reads after the other has committed' => [ 'SELECT 1', "$skew; COMMIT" ]);

	foreach my $order (sort keys %orders)
	{
		make_tables();
		my ($before, $after) = map { s/TBL/$t/gr } @{ $orders{$order} };
		my $session = $node->background_psql('postgres', on_error_stop => 0);

		$session->query_safe("BEGIN ISOLATION LEVEL SERIALIZABLE; $before");
		query("BEGIN ISOLATION LEVEL SERIALIZABLE; " . ($skew =~ s/TBL/$t/gr) . '; COMMIT');
		$session->query($after);
		$session->quit;
		is(query(ids($t)), "$all 78", "write skew fails if $order");
	}

	$reader->query_safe("BEGIN ISOLATION LEVEL SERIALIZABLE; INSERT INTO $t VALUES (79, 0)");
	query("BEGIN ISOLATION LEVEL SERIALIZABLE; INSERT INTO $t VALUES (80, 0); COMMIT");
	$reader->query_safe('COMMIT');
	is(query(ids($t)), "$all 78 79 80", 'two INSERTs do not conflict');
};

subtest 'REPEATABLE READ does not remove what it cannot see' => sub {
	make_tables();
	foreach my $call (
		"insert_overwrite('$t', 'TABLE $t')", "drop_partition('$t', '{\"p\": 0}')",
		"restore('$t', now())", "compact('$t')")
	{
		my $session = $node->background_psql('postgres', on_error_stop => 0);

		$session->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1');
		query("UPDATE $t SET id = id + 100 WHERE id % 100 = 2");
		$session->query("SELECT hivefdw.$call; ROLLBACK");
		is($session->query('\echo :LAST_ERROR_SQLSTATE') . '', '40001', $call =~ s/\(.*//r);
		$session->quit;
	}
};

subtest 'a standby that lags' => sub {
	make_tables();
	$node->backup('backup');
	my $standby = PostgreSQL::Test::Cluster->new('standby');

	$standby->init_from_backup($node, 'backup', has_streaming => 1);
	$standby->start;
	$node->wait_for_catchup($standby);
	my $session = $standby->background_psql('postgres');

	$session->query_safe('SELECT pg_wal_replay_pause()');
	$standby->poll_query_until('postgres', "SELECT pg_get_wal_replay_pause_state() = 'paused'");
	my $first =
	  $session->query_safe("BEGIN; DECLARE c CURSOR FOR SELECT id FROM $t; FETCH 1 FROM c");

	commit_both('INSERT INTO TBL VALUES (13, 1)');
	query("SELECT hivefdw.compact('$t')");
	query("SELECT hivefdw.drop_partition('$t', '{\"p\": 0}'); DELETE FROM $heap WHERE p = 0");
	is(sorted("$first " . $session->query_safe('FETCH ALL FROM c; COMMIT')),
		$all, 'a cursor follows its files');
	agrees($session, $all, 'a new query reads as of the replay position');

	$session->query_safe(
		'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT pg_wal_replay_resume()');
	$node->wait_for_catchup($standby);
	agrees($session, $all, 'a snapshot outlasts the replay');
	$session->query_safe('COMMIT');
	agrees($session, '1 3 5 7 9 11 13', 'the next one has caught up');
	$session->quit;
	$standby->stop;
};

$reader->quit;
done_testing();
