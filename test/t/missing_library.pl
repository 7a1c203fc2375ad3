# Without the library, other DDL and DROP EXTENSION work, and DDL that the
# library would have to follow is refused.
use strict;
use warnings;

use Faults qw(interrupt_commit);
use HiveTest qw(hive_node sql_error tree write_file);
use Installation qw(installed_path replace_file restore_file);
use Test::More;

my ($node, $scratch) = hive_node('main', allows_streaming => 1);
my $library = installed_path($node, 'PKGLIBDIR', 'hivefdw.so');

sub succeeds_quietly
{
	my ($sql, $name) = @_;
	my ($status, undef, $stderr) = $node->psql('postgres', $sql);

	return is("$status $stderr", '0 ', $name);
}

$node->safe_psql('postgres', <<~"SQL");
	CREATE SCHEMA archive;
	CREATE DOMAIN code AS int;
	CREATE TABLE parent (id int, c code) PARTITION BY LIST (id);
	CREATE FOREIGN TABLE archive.t PARTITION OF parent FOR VALUES IN (1) SERVER hive;
	INSERT INTO parent VALUES (1, 2);
	CREATE FOREIGN TABLE external (id int) SERVER hive OPTIONS (location '$scratch');

	-- A role with no access to the extension, and objects named like those that the triggers use.
	CREATE ROLE plain;
	CREATE SCHEMA trap AUTHORIZATION plain;
	REVOKE ALL ON SCHEMA hivefdw FROM PUBLIC;
	SET ROLE plain;
	CREATE FUNCTION trap.differs(text, text) RETURNS boolean LANGUAGE plpgsql AS 'BEGIN RAISE ''trapped''; END';
	CREATE OPERATOR trap.<> (LEFTARG = text, RIGHTARG = text, FUNCTION = trap.differs);
	CREATE OPERATOR trap.= (LEFTARG = text, RIGHTARG = text, FUNCTION = trap.differs);
	CREATE DOMAIN trap.text AS text CHECK (trap.differs(VALUE, VALUE));
	SQL
interrupt_commit($node, 'postgres', 'INSERT INTO parent VALUES (1, 3)');
my @files = tree("$scratch/warehouse", hidden => 1);

my $other_ddl = <<~'SQL';
	SET ROLE plain;
	SET search_path = trap, pg_temp, pg_catalog;
	CREATE TEMP TABLE pg_class (id int);
	CREATE TEMP TABLE pg_inherits (id int);
	CREATE TABLE other (id int);
	ALTER TABLE other ADD a int, DROP id;
	CREATE INDEX CONCURRENTLY i ON other (a);
	DROP INDEX CONCURRENTLY i;
	CREATE MATERIALIZED VIEW m AS TABLE other;
	REFRESH MATERIALIZED VIEW m WITH NO DATA;
	DROP MATERIALIZED VIEW m;
	DROP TABLE other;
	RESET ROLE;
	RESET search_path;
	CREATE TABLE hot PARTITION OF parent FOR VALUES IN (2);
	ALTER TABLE parent DETACH PARTITION hot CONCURRENTLY;
	DROP TABLE hot;
	SQL

succeeds_quietly($other_ddl, 'other DDL works with the library');
write_file("$scratch/damaged", 'not a library' x 100);
replace_file($library, "$scratch/damaged");
succeeds_quietly($other_ddl, 'with a library that does not load');
replace_file($library);
succeeds_quietly($other_ddl, 'and with none');

foreach my $sql (
	'DROP FOREIGN TABLE archive.t',
	'DROP TABLE parent',
	'DROP SCHEMA archive CASCADE',
	'DROP SERVER hive CASCADE',
	'DO $$ BEGIN DROP FOREIGN TABLE archive.t; END $$',
	'SET session_replication_role = replica; DROP FOREIGN TABLE archive.t',
	'DROP DOMAIN code CASCADE',
	'ALTER TABLE parent DROP c',
	'ALTER TABLE parent ADD d int DEFAULT 1',
	'ALTER FOREIGN TABLE external RENAME id TO key')
{
	like(sql_error($node, $sql), qr/ERROR: .* without the library of hivefdw/, "refused: $sql");
}
foreach my $sql (
	'CREATE FOREIGN TABLE new (id int) SERVER hive',
	"ALTER FOREIGN TABLE external OPTIONS (SET location '/')",
	'ALTER SERVER hive OPTIONS (DROP warehouse)')
{
	like(sql_error($node, $sql), qr/ERROR: .*could not access file/, "refused: $sql");
}
succeeds_quietly('DROP FOREIGN TABLE external', 'an external table can be dropped');

my ($status, undef, $stderr) = $node->psql('postgres', 'DROP EXTENSION hivefdw CASCADE');
is($status, 0, 'DROP EXTENSION works');
like($stderr, qr/WARNING: .* leaves the directories of managed tables/, 'and says what it leaves');
is_deeply([ tree("$scratch/warehouse", hidden => 1) ], \@files, 'every file is kept');

restore_file($library);
(undef, my $rows, $stderr) = $node->psql('postgres', <<~"SQL");
	CREATE EXTENSION hivefdw;
	CREATE SERVER hive FOREIGN DATA WRAPPER hivefdw OPTIONS (warehouse '$scratch/warehouse');
	CREATE FOREIGN TABLE archive.t (id int, c int) SERVER hive
		OPTIONS (location '$scratch/warehouse/archive.db/t', mode 'managed');
	INSERT INTO archive.t VALUES (1, 4);
	SELECT hivefdw.cleanup() \\gset
	TABLE archive.t ORDER BY c;
	SQL
is($rows, "1|2\n1|4", 'a new table takes the directory over');

# Whether the interrupted INSERT committed was lost with the journal.
like($stderr, qr/WARNING: +keeping ".*stage-/, 'an interrupted commit is reported');
is(scalar(grep { m{/stage-.*/1$} } tree("$scratch/warehouse", hidden => 1)), 1, 'and its rows are kept');

done_testing();
