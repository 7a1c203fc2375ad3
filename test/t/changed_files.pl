# Another program changes a file that a transaction is to remove, or that a
# scan is reading.  No row may be doubled, lost or mixed up.
use strict;
use warnings;

use HiveTest qw(hive_node write_file);
use PostgreSQL::Test::Utils;
use Test::More;

my ($node, $scratch) = hive_node('main');
my $trials = 0;

# What the other program does to FILE, which holds the rows 1 and 2.
my %commands = (
	touch => 'touch -d 2001-01-01 FILE',
	append => 'echo 7 >>FILE',
	rewrite => 'printf "8\n9\n" >FILE',
	replace => 'printf "8\n9\n10\n" >_new; mv _new FILE',
	edit => 'sed -i s/2/9/ FILE',
	copy => 'cp FILE _new; mv _new FILE',
	rename => 'mv FILE $(dirname FILE)/renamed',
	remove => 'rm FILE');

sub rows_sql
{
	my ($table) = @_;

	return "SELECT coalesce(string_agg(n::text, ' ' ORDER BY n), '') FROM $table;";
}

# Runs a change to a table with the files a (1, 2) and b (3), and a command at
# one of these moments:
#
#   before   the commit
#   after    the commit, whose publication a read-only directory holds up
#   amid     the same, but as if a crash had come after b was removed
#
# Returns the rows, then "|" and those left in the source of a load, and
# "failed: " before both if the transaction did not commit.
sub trial
{
	my ($sql, $file, $command, $moment) = @_;
	my $table = 'trial' . ++$trials;
	my $partition = "$scratch/warehouse/$table/p=x";
	my $incoming = "$scratch/incoming/$table";

	$node->safe_psql('postgres',
		"CREATE FOREIGN TABLE $table (n int, p text) SERVER hive OPTIONS (partitioned_by 'p')");
	write_file("$partition/a", "1\n2\n");
	write_file("$partition/b", "3\n");
	write_file("$incoming/source", "1\n2\n");
	symlink 'source', "$incoming/link" or BAIL_OUT("symlink: $!") if $sql =~ /link/;

	$sql = $sql =~ s/TBL/$table/gr =~ s/SRC/$incoming/gr;
	$command = "cd $scratch; " . $commands{$command} =~
	  s{FILE}{$file eq 'a' ? "$partition/a" : "$incoming/$file"}ger;
	my $between = $moment eq 'before' ? $command : "chmod a-w $partition $incoming";

	# The query shows that the transaction's own view has no row twice.
	my ($status, $stdout, $stderr) = $node->psql(
		'postgres', qq{
		BEGIN;
		$sql;
		\\! $between
		SELECT 'doubled' FROM $table WHERE n = 3 HAVING count(*) > 1;
		COMMIT;});
	if ($moment ne 'before')
	{
		like($stderr, qr/could not finish a committed change/, 'the commit is held up');
		system_or_bail('chmod', 'u+w', $partition, $incoming);
		unlink "$partition/b" if $moment eq 'amid';
		system_or_bail('sh', '-c', $command);
	}

	my $rows = $node->safe_psql('postgres', rows_sql($table));
	$rows .= ' doubled' if $stdout =~ /doubled/;
	$rows .= ' | ' . (-e "$incoming/$file" ? join ' ', split /\n/, slurp_file("$incoming/$file") : 'gone')
	  if $file ne 'a';
	is_deeply([ glob "$scratch/warehouse/$table/_hivefdw/stage-*" ], [], 'nothing stays staged');
	return $status == 0 ? $rows : "failed: $rows" if $status == 0 || $stderr =~ /changed by another program/;
	return $stderr;
}

sub check_trials
{
	my ($name, $sql, $file, $moment, %expected) = @_;

	foreach my $command (sort keys %expected)
	{
		is(trial($sql, $file, $command, $moment), $expected{$command}, "$name, $command $moment");
	}
	return;
}

# Compaction gives the rows that the table would have had without it.
my $compact = "SELECT hivefdw.compact('TBL')";
my %uncompacted = (
	touch => '1 2 3',
	append => '1 2 3 7',
	rewrite => '3 8 9',
	replace => '3 8 9 10',
	edit => '1 3 9',
	copy => '1 2 3');

check_trials('compact', $compact, 'a', 'before', %uncompacted, rename => '1 2 3', remove => '3');
check_trials('compact', $compact, 'a', 'after', %uncompacted);
check_trials('compact', $compact, 'a', 'amid', %uncompacted{qw(touch append copy)}, replace => '1 2 3 8 9 10');
check_trials('compact twice, with new rows',
	"INSERT INTO TBL VALUES (4, 'x'); $compact; INSERT INTO TBL VALUES (5, 'x'); $compact",
	'a', $_, append => '1 2 3 4 5 7')
  foreach qw(before after);
check_trials('compact, then overwrite',
	"$compact; SELECT hivefdw.insert_overwrite('TBL', \$\$VALUES (4, 'x')\$\$)",
	'a', 'before', touch => '4', replace => '4 8 9 10');
check_trials('compact, then a TRUNCATE that is rolled back',
	"$compact; SAVEPOINT s; TRUNCATE TBL; ROLLBACK TO s",
	'a', 'before', append => '1 2 3 7');

# The old rows go and the new ones stay, or else the transaction fails.
foreach my $removal (
	[ 'TRUNCATE', 'TRUNCATE TBL', '' ],
	[ 'drop_partition', q{SELECT hivefdw.drop_partition('TBL', '{"p": "x"}')}, '' ],
	[ 'insert_overwrite', q{SELECT hivefdw.insert_overwrite('TBL', 'TABLE TBL')}, '1 2 3 ' ],
	[ 'load with overwrite', q{SELECT hivefdw.load_data('TBL', 'SRC', true, true, '{"p": "x"}')}, '1 2 ' ])
{
	my ($name, $sql, $kept) = @$removal;
	my %common = (touch => $kept =~ s/ $//r, rewrite => "${kept}8 9", replace => "${kept}8 9 10");

	check_trials($name, $sql, 'a', 'before', %common, append => 'failed: 1 2 3 7', copy => 'failed: 1 2 3');
	check_trials($name, $sql, 'a', 'after', %common, append => "${kept}7");
}

# Each row of a moving load ends up in one place.  A link's file is copied.
my $load = q{TRUNCATE TBL; SELECT hivefdw.load_data('TBL', 'SRC/NAME', partition => '{"p": "x"}')};
my %moved = (touch => '1 2 | gone', append => '1 2 7 | gone', replace => '1 2 | 8 9 10');

foreach my $moment (qw(before after))
{
	check_trials('load by a link', $load =~ s/NAME/source/r, 'source', $moment, %moved);
	check_trials('load by a copy', $load =~ s/NAME/link/r, 'link', $moment, %moved, rewrite => '1 2 | 8 9');
	check_trials("load of a $_, then compact",
		qq{SELECT hivefdw.load_data('TBL', 'SRC/$_', partition => '{"p": "x"}'); $compact},
		$_, $moment, append => '1 1 2 2 3 7 | gone')
	  foreach qw(source link);
}
check_trials('load by a link', $load =~ s/NAME/source/r, 'source', 'before', rewrite => 'failed: 1 2 3 | 8 9');
check_trials('load, then TRUNCATE', ($load =~ s/NAME/source/r) . '; TRUNCATE TBL',
	'source', 'before', append => ' | 1 2 7');

# Scans.  Each row of the old files has the value 1, and each new one 2.
my $count = 1_000_000;
my $logs = "$scratch/logs";

write_file("$scratch/same", "2\n" x $count);
write_file("$scratch/longer", "2\n" x ($count + 1000));
$node->safe_psql(
	'postgres', qq{
	CREATE FOREIGN TABLE logs (n int) SERVER hive OPTIONS (location '$logs');
	CREATE FUNCTION meddle(command text) RETURNS int LANGUAGE plpgsql AS \$\$
	BEGIN
		EXECUTE format('COPY (SELECT WHERE false) TO PROGRAM %L', 'cd $logs; ' || command);
		RETURN 0;
	END \$\$});

sub fresh_logs
{
	unlink glob "$logs/*";
	write_file("$logs/$_", "1\n" x $count) foreach qw(a b);
	system_or_bail('touch', '-d', '2020-01-01', "$logs/a", "$logs/b");
	return;
}

# Runs a command after the first row, and then fetches one row further on.
sub scan_result
{
	my ($command, $skipped) = @_;
	my (undef, $stdout, $stderr) = $node->psql(
		'postgres', qq{
		BEGIN;
		DECLARE c NO SCROLL CURSOR FOR TABLE logs;
		MOVE 1 FROM c;
		\\! cd $logs; $command
		MOVE $skipped FROM c;
		FETCH 1 FROM c;
		CLOSE c;});

	return $stderr =~ /file ".*" changed while it was being read/ ? 'changed' : $stdout . $stderr;
}

# File a is open when the command runs, and b is not.  The scan stops early.
foreach my $file (qw(a b))
{
	foreach my $case (
		[ 'cat ../same >FILE', 'changed' ],
		[ 'cat ../longer >FILE', 'changed' ],
		[ 'cat ../same >FILE; touch -d 2020-01-01 FILE', 'changed' ],
		[ 'printf 2 | dd of=FILE bs=1 seek=1000000 conv=notrunc status=none', 'changed' ],
		[ 'cat ../same >>FILE', 1 ],
		[ 'ln FILE _link; chmod g+w FILE; rm _link', 1 ],
		[ 'mv FILE FILE.1; cp ../same FILE; echo 2 >>FILE.1', 1 ])
	{
		my $command = $case->[0] =~ s/FILE/$file/gr;

		fresh_logs();
		is(scan_result($command, ($file eq 'a' ? 0.5 : 1.5) * $count - 1), $case->[1], $command);
	}
}

# Of many old files, only the newest have fingerprints.
fresh_logs();
write_file("$logs/c$_", "1\n") foreach 100 .. 199;
system_or_bail('touch', '-d', '2019-01-01', glob "$logs/c*");
system_or_bail('touch', '-d', '2021-01-01', "$logs/c198");
is(scan_result('echo 2 >>c198', 2 * $count + 98), 1, 'the newest of many files may grow');
system_or_bail('touch', '-d', '2018-01-01', "$logs/c199");
is(scan_result('echo 22 >c199', 2 * $count + 99), 'changed', 'the oldest of many is not rewritten unnoticed');

# Parallel workers, against a program that keeps on appending or rewriting.
my $parallel = q{
	SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0;
	SET hivefdw.split_size = '64kB';};

sub beside
{
	my ($loop, $sql) = @_;
	my $writer = IPC::Run::start([ 'sh', '-c', "cd $logs; until [ -e ../stop ]; do $loop; done" ]);
	my (undef, $stdout, $stderr) = $node->psql('postgres', $parallel . $sql x 10, on_error_stop => 0);

	write_file("$scratch/stop", '');
	$writer->finish;
	unlink "$scratch/stop";
	return ($stdout, $stderr);
}

fresh_logs();
like($node->safe_psql('postgres', "$parallel EXPLAIN SELECT sum(n) FROM logs"), qr/Parallel/, 'the plan is parallel');
is_deeply(
	[ beside('echo 0 >>a', 'SELECT sum(n) FROM logs;') ],
	[ join("\n", (2 * $count) x 10), '' ],
	'a log that is being appended to can be read');

write_file("$scratch/old", "1\n" x $count);
fresh_logs();
unlink "$logs/b";
my ($stdout, $stderr) = beside(
	'cat ../longer >a; sleep 0.02; cat ../old >a; sleep 0.02',
	'SELECT count(DISTINCT n) FROM logs;');
unlike($stdout, qr/2/, 'no scan of a file that is being rewritten has rows of two versions');
is($stderr =~ s/^.*(changed while it was being read|DETAIL|CONTEXT).*\n?//gmr, '', 'or it says why it failed');

done_testing();
