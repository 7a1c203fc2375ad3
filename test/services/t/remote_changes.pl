# What test/t/changed_files.pl cannot show: a remote file that changes before
# its removal is committed, and the permissions of new directories on HDFS.
use strict;
use warnings;

use HiveTest qw(write_file);
use PostgreSQL::Test::Utils;
use RemoteTest qw(start_psql finish_psql);
use Test::More;
use TestStore qw(store_node);
use Time::HiRes qw(sleep time);

my $signals = PostgreSQL::Test::Utils::tempdir();
my ($node, $store);
my $trials = 0;

# Runs a change to a table with the files a (1, 2) and b (3), and calls a
# function on the path of a, or of the source (4), before the commit.  Returns
# the rows, and "failed" if the transaction did not commit.
sub trial
{
	my ($sql, $meddle) = @_;
	my $table = 'trial' . ++$trials;
	my $source = $store->url("in/$table");
	my $deadline = time + $PostgreSQL::Test::Utils::timeout_default;

	$node->safe_psql('postgres', "CREATE FOREIGN TABLE $table (n int) SERVER hive");
	$store->put("warehouse/$table/a", "1\n2\n");
	$store->put("warehouse/$table/b", "3\n");
	$store->put("in/$table", "4\n");

	my $path = $sql =~ /SRC/ ? "in/$table" : "warehouse/$table/a";
	my $session = start_psql(
		$node, 'BEGIN;' . ($sql =~ s/TBL/$table/gr =~ s/SRC/$source/gr) . qq{;
		COPY (SELECT WHERE false) TO PROGRAM
			'cd $signals; touch $table.ready; until [ -e $table.go ]; do sleep 0.05; done';
		COMMIT});

	sleep 0.05 while !-e "$signals/$table.ready" && time < $deadline;
	$meddle->($path);
	write_file("$signals/$table.go", '');

	my $failed = finish_psql($session) =~ /ERROR: .* was changed by another program/;

	return ($failed ? 'failed: ' : '')
	  . $node->safe_psql('postgres', "SELECT string_agg(n::text, ' ' ORDER BY n) FROM $table");
}

my $compact = "SELECT hivefdw.compact('TBL')";
my $load = "SELECT hivefdw.load_data('TBL', 'SRC')";
my $replace = sub { $store->put($_[0], "8\n9\n10\n") };

foreach my $kind (qw(S3 Hdfs))
{
	local $ENV{HIVEFDW_TEST_STORE} = $kind;
	($node, $store) = store_node($kind);

	is(trial($compact, $replace), '3 8 9 10', "$kind: compact, replace");
	is(trial("INSERT INTO TBL VALUES (5); $compact", $replace), '3 5 8 9 10', "$kind: with a new file");
	is(trial('TRUNCATE TBL', $replace), '8 9 10', "$kind: TRUNCATE, replace");
}

my $touch = sub { $store->request('PUT', $_[0], 'SETTIMES&modificationtime=1000') };
my $append = sub { $store->request('POST', $_[0], 'APPEND', content => "7\n") };

is(trial($compact, $touch), '1 2 3', 'compact, touch');
is(trial($compact, $append), '1 2 3 7', 'compact, append');
is(trial('TRUNCATE TBL', $touch), '', 'TRUNCATE, touch');
is(trial('TRUNCATE TBL', $append), 'failed: 1 2 3 7', 'TRUNCATE, append');
is(trial($load, $append), '1 2 3 4 7', 'load, append');
is($store->get("in/trial$trials"), undef, 'and the source is gone');
is(trial($load, $replace), 'failed: 1 2 3', 'load, replace');

$node->safe_psql('postgres', 'DROP FOREIGN TABLE trial4');
like($store->request('GET', $_, 'GETFILESTATUS'), qr/"permission":"770"/, "$_ is closed to others")
  foreach qw(warehouse warehouse/trial5 warehouse/trial5/_hivefdw warehouse/.hivefdw-trash);

done_testing();
