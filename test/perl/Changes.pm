# Every kind of change to a table, for the tests that interrupt them.
#
# A trial makes a fresh table, runs one change in a transaction that also adds
# a row to a heap table, and then checks that the files followed that row.
package Changes;

use strict;
use warnings;

use Exporter qw(import);
use Test::More;

our @EXPORT_OK = qw(changes begin_trial check_trial);

my $old_rows = '1a 2b 3a';

# In the SQL, TBL is the table and SRC a directory with two files to load.
my @changes = (
	{
		name => 'INSERT',
		sql => "INSERT INTO TBL VALUES (4, 'a'), (5, 'c')",
		rows => "$old_rows 4a 5c"
	},
	{
		name => 'load',
		sql => q{SELECT hivefdw.load_data('TBL', 'SRC', partition => '{"p": "c"}')},
		rows => "$old_rows 6c 7c",
		moves => 1
	},
	{
		name => 'load with overwrite',
		sql => q{SELECT hivefdw.load_data('TBL', 'SRC', true, partition => '{"p": "a"}')},
		rows => '2b 6a 7a',
		moves => 1
	},
	{
		name => 'TRUNCATE and INSERT',
		sql => "TRUNCATE TBL; INSERT INTO TBL VALUES (4, 'a'), (5, 'c')",
		rows => '4a 5c'
	},
	{
		name => 'UPDATE and DELETE',
		sql => "UPDATE TBL SET id = 4, p = 'c' WHERE id = 1; DELETE FROM TBL WHERE id = 3",
		rows => '2b 4c',
		files => 2
	},
	{ name => 'TRUNCATE', sql => 'TRUNCATE TBL', rows => '' },
	{
		name => 'compact',
		sql => "SELECT hivefdw.compact('TBL')",
		rows => $old_rows,
		files => 2
	},
	{
		name => 'UPDATE',
		sql => "UPDATE TBL SET p = 'c' WHERE id = 1",
		rows => '1c 2b 3a'
	},
	{
		name => 'restore',
		sql => "SELECT hivefdw.restore('TBL', max(committed_at) - interval '1 us') FROM hivefdw.history('TBL')",
		before => "UPDATE TBL SET id = 3 WHERE id = 9",
		last_id => 9,
		rows => '1a 2b 9a'
	},
	{ name => 'DROP', sql => 'DROP FOREIGN TABLE TBL', drops => 1 });

my $trials = 0;

sub changes
{
	return @changes;
}

# Returns the trial, whose "setup" and then "sql" the caller must run.
sub begin_trial
{
	my ($store, $change) = @_;
	my $table = 'trial' . ++$trials;
	my $source = $store->url("incoming/$table");
	my $last_id = $change->{last_id} // 3;
	my $before = ($change->{before} // '') =~ s/TBL/$table/gr;
	my $sql = $change->{sql} =~ s/TBL/$table/gr =~ s/SRC/$source/gr;

	if ($change->{moves})
	{
		$store->put("incoming/$table/six.txt", "6\n");
		$store->put("incoming/$table/seven.txt", "7\n");
	}
	return {
		%$change,
		table => $table,
		setup => qq{
			SET client_min_messages = warning;
			CREATE TABLE IF NOT EXISTS committed (name text);
			CREATE FOREIGN TABLE $table (id int, p text) SERVER hive
				OPTIONS (partitioned_by 'p');
			INSERT INTO $table VALUES (1, 'a'), (2, 'b');
			INSERT INTO $table VALUES ($last_id, 'a');
			$before;},
		sql => "BEGIN; $sql; INSERT INTO committed VALUES ('$table'); COMMIT;"
	};
}

sub rows_sql
{
	my ($table) = @_;

	return "SELECT 'rows: ' || coalesce(string_agg(id || p, ' ' ORDER BY id), '') FROM $table;";
}

# What Hive would find in the table's directory.
sub rows_on_disk
{
	my ($store, $directory) = @_;
	my @rows;

	foreach my $path ($store->files($directory))
	{
		my ($partition) = $path =~ m{^p=(\w)/};

		push @rows, map { "$_$partition" } split /\n/, $store->get("$directory/$path");
	}
	return join ' ', sort @rows;
}

sub check_dropped
{
	my ($node, $store, $table, $stderr) = @_;

	$node->safe_psql('postgres', 'SELECT hivefdw.cleanup()');

	# A DROP that cannot even note its intent keeps the files, and says so.
	if ($stderr =~ /WARNING: .* is not deleted/)
	{
		is(rows_on_disk($store, "warehouse/$table"), $old_rows, 'all files stay');
		return;
	}
	is_deeply([ $store->all_files("warehouse/$table") ], [], 'the directory is gone');
	like(
		$node->safe_psql('postgres', "SELECT hivefdw.undrop('$table');" . rows_sql($table)),
		qr/^rows: $old_rows$/m,
		'the trash has all rows');
	return;
}

sub check_table
{
	my ($node, $store, $trial, $committed) = @_;
	my $table = $trial->{table};
	my $directory = "warehouse/$table";
	my $rows = $committed ? $trial->{rows} : $old_rows;

	is($node->safe_psql('postgres', rows_sql($table)), "rows: $rows", 'the rows');
	is(rows_on_disk($store, $directory), $rows, 'other programs see the same');
	is(scalar $store->files($directory), $committed ? $trial->{files} : 3, 'the files')
	  if $trial->{files};
	is_deeply(
		$store->snapshot("incoming/$table"),
		$committed ? {} : { 'six.txt' => "6\n", 'seven.txt' => "7\n" },
		'the source is in exactly one place') if $trial->{moves};

	like($node->safe_psql('postgres', 'SELECT hivefdw.cleanup();' . rows_sql($table)),
		qr/^rows: $rows$/m, 'cleanup keeps the rows');
	is_deeply([ grep { m{^_hivefdw/stage-} } $store->all_files($directory) ],
		[], 'and leaves nothing staged');

	# The history has the commit if and only if the table has.
	my $commits = ($trial->{before} ? 3 : 2);
	my $undo = $node->safe_psql(
		'postgres', qq{
		SELECT count(*) FROM hivefdw.history('$table');
		SELECT hivefdw.restore('$table',
			(SELECT committed_at FROM hivefdw.history('$table') OFFSET $commits - 1 LIMIT 1));} . rows_sql($table));

	is($undo, ($commits + $committed) . "\n$committed\nrows: $old_rows", 'it can be undone');
	return;
}

# Check, as one test, that the table is all old or all new.  $stderr is what
# the client was told, if anything.  Returns whether the transaction committed.
sub check_trial
{
	my ($node, $store, $trial, $label, $stderr) = @_;
	my $table = $trial->{table};
	my $committed =
	  $node->safe_psql('postgres', "SELECT count(*) FROM committed WHERE name = '$table'");

	subtest "$trial->{name}, $label: all " . ($committed ? 'new' : 'old') => sub {
		if ($committed && $trial->{drops})
		{
			check_dropped($node, $store, $table, $stderr // '');
		}
		else
		{
			check_table($node, $store, $trial, $committed);
		}
		done_testing();
	};
	return $committed;
}

1;
