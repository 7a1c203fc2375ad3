# The views and functions that visit every table or server do not fail when
# another session drops one.
use strict;
use warnings;

use HiveTest qw(hive_node write_file);
use Test::More;

my ($node, $scratch) = hive_node('main', conf => 'log_statement = none');

write_file("$scratch/public/a", "1\n");
$node->safe_psql('postgres', <<~"SQL");
	ALTER SERVER hive OPTIONS (ADD allowed_locations '$scratch/public');
	CREATE FOREIGN TABLE stays (id int) SERVER hive;
	CREATE FOREIGN TABLE restricted (id int) SERVER hive
		OPTIONS (location '$scratch/public', restricted 'true');
	CREATE FOREIGN TABLE goes (id int) SERVER hive;
	SQL

my $dropper = $node->background_psql('postgres');
$dropper->query_safe('BEGIN; DROP FOREIGN TABLE goes');
is($node->safe_psql('postgres', 'SELECT table_name, owned FROM hivefdw.tables ORDER BY table_name::text'),
	"goes|\nrestricted|f\nstays|t", 'the view does not wait for an open DROP');
$dropper->query_safe('COMMIT');
$dropper->quit;

$node->pgbench(
	'--no-vacuum --client=6 --transactions=150 --random-seed=1',
	0,
	[qr{processed: 900/900}],
	[qr/\A(?!.*ERROR)/s],
	'views, cleanup() and scans beside drops',
	{
		'1_drop' => <<~"SQL",
			SET hivefdw.trash_retention = 0;
			CREATE SERVER s_:client_id FOREIGN DATA WRAPPER hivefdw OPTIONS (warehouse '$scratch/warehouse');
			CREATE FOREIGN TABLE t_:client_id (id int) SERVER s_:client_id;
			CREATE FOREIGN TABLE e_:client_id (id int) SERVER s_:client_id OPTIONS (location '$scratch/warehouse');
			DROP SERVER s_:client_id CASCADE;
			SQL
		'2_look' => <<~'SQL',
			SELECT count(hivefdw.is_owned(table_name)) FROM hivefdw.tables, generate_series(1, 20);
			SELECT * FROM hivefdw.tables;
			SELECT * FROM hivefdw.trash;
			SELECT * FROM restricted;
			SELECT hivefdw.cleanup();
			SQL
	});

done_testing();
