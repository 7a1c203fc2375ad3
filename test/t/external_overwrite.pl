# An overwrite of an external table is finished after a crash, like any commit.
use strict;
use warnings;

use Faults qw(interrupt_commit);
use HiveTest qw(hive_node tree write_file);
use Test::More;

my ($node, $scratch) = hive_node('main', allows_streaming => 1);

write_file("$scratch/t/2024/05/01/old", "1\n");
write_file("$scratch/t/2024/05/02/kept", "2\n");
$node->safe_psql(
	'postgres', qq{
	CREATE FOREIGN TABLE t (n int, day date) SERVER hive OPTIONS (
		location '$scratch/t', writable 'overwrite', partitioned_by 'day', partition_path '{day:YYYY/MM/DD}')});

interrupt_commit($node, 'postgres', q{SELECT hivefdw.insert_overwrite('t', 'SELECT 3', '{"day": "2024-05-01"}')});
is_deeply([ tree("$scratch/t") ], [ '2024/05/01/old', '2024/05/02/kept' ], 'the commit is not published yet');
is($node->safe_psql('postgres', 'SELECT n FROM t ORDER BY day'), "3\n2", 'a scan finishes it');
ok(!-e "$scratch/t/2024/05/01/old", 'and the old file is gone');

done_testing();
