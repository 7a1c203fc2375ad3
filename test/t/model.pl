# Random transactions from many clients do the same to a managed table as to a
# heap table, at each isolation level.  HIVEFDW_SEED chooses the run, and
# HIVEFDW_ROUNDS multiplies its length.
#
# In the first part this script interleaves the sessions, so that it can compare
# every answer.  In the second, clients race for the same rows until one of them
# is killed.  test/model.sql has the tables and the comparisons.
use strict;
use warnings;

use Faults qw(fault_node wait_for_recovery);
use File::Basename qw(dirname);
use HiveTest qw(write_file);
use IPC::Run;
use PostgreSQL::Test::Utils;
use Test::More;

my $seed = $ENV{HIVEFDW_SEED} // 1;
my $rounds = $ENV{HIVEFDW_ROUNDS} // 1;
my @levels = ('READ COMMITTED', 'REPEATABLE READ', 'SERIALIZABLE');
my ($node) = fault_node('main');

srand $seed;
$node->safe_psql('postgres', slurp_file(dirname(__FILE__) . '/../model.sql'));

sub pick
{
	my (@choices) = @_;

	return $choices[ rand @choices ];
}

sub random_condition
{
	my $id = 1 + int rand 60;

	return pick(
		"id = $id",
		"id BETWEEN $id AND $id + 5",
		"p = $id % 4 AND id % 3 = 0",
		"n % 7 = $id % 7 AND id > $id",
		"id IN (SELECT id + 1 FROM TBL WHERE id % 20 = $id % 20)");
}

sub random_change
{
	my $where = random_condition();

	return pick(
		"UPDATE TBL SET n = n + 1 WHERE $where RETURNING *",
		"UPDATE TBL SET n = n + 1, p = (p + 1) % 5 WHERE $where RETURNING *",
		"UPDATE TBL SET n = (SELECT count(*) FROM TBL) FROM generate_series(1, 2) WHERE $where RETURNING TBL.*",
		"DELETE FROM TBL WHERE $where RETURNING *",
		"WITH d AS (DELETE FROM TBL WHERE $where RETURNING *) INSERT INTO TBL SELECT id, 0, 4 - p FROM d RETURNING *",
		"SELECT * FROM TBL WHERE $where FOR UPDATE");
}

sub connect_sessions
{
	return map { { psql => $node->background_psql('postgres', on_error_stop => 0), name => $_ } }
	  1 .. 4;
}

# Only one session at a time may change or lock rows, since another would wait.
my $writer;
my %counts;
my $cursors = 0;

sub end_transaction
{
	my ($session, $command) = @_;

	undef $writer if $writer && $writer == $session;
	delete @{$session}{qw(level savepoints cursors)};
	return $command;
}

# Each of these returns the session's next SQL, or nothing if it does not apply.
my %actions = (
	read => sub { return q{CALL on_both('SELECT * FROM TBL WHERE } . random_condition() . q{')} },
	compare => sub { return 'CALL compare()' },
	insert => sub {
		my $id = 1 + int rand 60;

		return "CALL on_both('INSERT INTO TBL SELECT i, 0, i % 4 FROM generate_series($id, $id + 4) i RETURNING *')";
	},
	change => sub {
		my ($session) = @_;

		$writer //= $session;
		return $writer == $session ? q{CALL on_both('} . random_change() . q{')} : ();
	},
	savepoint => sub {
		my ($session) = @_;

		push @{ $session->{savepoints} }, scalar @{ $session->{cursors} };
		return 'SAVEPOINT s';
	},
	undo => sub {
		my ($session) = @_;

		return unless @{ $session->{savepoints} };
		splice @{ $session->{cursors} }, pop @{ $session->{savepoints} };
		return 'ROLLBACK TO s; RELEASE s';
	},
	declare => sub {
		my ($session) = @_;
		my $where = random_condition();

		push @{ $session->{cursors} }, ++$cursors;
		return join ';',
		  map { "DECLARE $_$cursors CURSOR FOR SELECT * FROM TBL WHERE $where ORDER BY 1, 2, 3" =~ s/TBL/$_/gr }
		  qw(ours heap);
	},
	fetch => sub {
		my ($session) = @_;
		my $cursor = pick(@{ $session->{cursors} }) or return;

		return "CALL fetch_both('ours$cursor', 'heap$cursor', 3)";
	},
	commit => sub { my ($session) = @_; return end_transaction($session, 'COMMIT') },
	rollback => sub { my ($session) = @_; return end_transaction($session, 'ROLLBACK') });
my @weighted = (keys %actions, qw(change change change change commit fetch));

@weighted = sort @weighted;

# Returns false if the step went wrong.
sub take_step
{
	my ($session) = @_;
	my $action = $session->{level} ? pick(@weighted) : 'begin';
	my $level = $session->{level} //= pick(@levels);

	$session->{$_} //= [] foreach qw(savepoints cursors);
	my $sql = $action eq 'begin' ? "BEGIN ISOLATION LEVEL $level" : $actions{$action}->($session)
	  or return 1;

	note "session $session->{name}: $sql";
	$session->{psql}->query($sql);
	my $error = $session->{psql}{stderr};

	$session->{psql}{stderr} = '';
	$counts{ $error ? 'conflict' : $action }++;
	return 1 unless $error;
	$session->{psql}->query(end_transaction($session, 'ROLLBACK'));
	$session->{psql}{stderr} = '';
	return 1 if $error =~ /could not serialize/ && $level ne 'READ COMMITTED';
	diag "at $level, $sql: $error";
	return 0;
}

sub tables_agree
{
	my ($label) = @_;
	my (undef, undef, $stderr) = $node->psql('postgres', 'CALL compare()');

	return is($stderr, '', "$label: the tables agree");
}

foreach my $round (1 .. 3 * $rounds)
{
	my @sessions = connect_sessions();
	my $pid = $sessions[0]{psql}->query('SELECT pg_backend_pid()');
	my $steps = 0;

	$steps++ while $steps < 500 && take_step(pick(@sessions));
	is($steps, 500, "round $round: every answer agrees");

	my $offset = -s $node->logfile;

	kill 'KILL', $pid;
	wait_for_recovery($node, $offset);
	$_->{psql}{run}->kill_kill foreach @sessions;
	undef $writer;
	tables_agree("round $round, after a crash") or last;
	$node->safe_psql('postgres', q{SELECT hivefdw.compact('ours')});
}
cmp_ok($counts{$_} // 0, '>', 0, "some steps were of kind $_") foreach qw(change conflict fetch undo);

my $scripts = PostgreSQL::Test::Utils::tempdir;
my $race = "\\set kind random(1, 6)\n\\set target random(1, 40)\nCALL race(:kind, :target);\n";
my %scripts = (
	single => [ 8, $race ],
	several => [ 8, "BEGIN;\n$race SAVEPOINT s;\n$race ROLLBACK TO s;\n$race COMMIT;" ],
	rollback => [ 2, "BEGIN;\n$race ROLLBACK;" ],
	compare => [ 4, 'CALL compare();' ],
	compact => [ 1, q{SELECT hivefdw.compact('ours');} ],
	arm => [ 2, "\\set step random(1, 200)\nSELECT pg_ls_dir('/hivefdw-fault/kill/' || :step, true, false);" ]);

write_file("$scripts/$_", "$scripts{$_}[1]\n") foreach keys %scripts;

sub run_clients
{
	my ($level, $run, $transactions, @names) = @_;
	my $output;

	local $ENV{PGOPTIONS} = '-c default_transaction_isolation=' . $level =~ s/ /\\ /r;
	IPC::Run::run(
		[
			qw(pgbench --no-vacuum --client=6), "--transactions=$transactions",
			'--random-seed=' . ($seed * 100000 + $run),
			map({ "--file=$scripts/$_\@$scripts{$_}[0]" } @names),
			$node->connstr('postgres')
		],
		'>&', \$output);
	return $output;
}

foreach my $run (0 .. 3 * $rounds - 1)
{
	my $level = $levels[ $run % 3 ];
	my $offset = -s $node->logfile;

	$node->safe_psql(
		'postgres', q{
		TRUNCATE heap, ours;
		CALL on_both('INSERT INTO TBL SELECT i, 0, i % 4 FROM generate_series(1, 40) i RETURNING *')});
	like(
		run_clients($level, $run, 40, grep { $_ ne 'arm' } sort keys %scripts),
		$level eq 'READ COMMITTED' ? qr{processed: 240/240} : qr{processed: [1-9]},
		"$level: the clients get their work done");
	run_clients($level, $run, 100000, sort keys %scripts);
	wait_for_recovery($node, $offset);

	is_deeply([ slurp_file($node->logfile, $offset) =~ /(?:ERROR|PANIC):  (?!could not serialize).*/g ],
		[], "$level: every answer agrees");
	tables_agree("$level, after a crash");
}

done_testing();
