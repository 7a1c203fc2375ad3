# What is written reads back the same, or is refused with a hint.
#
# HIVEFDW_STRIDE=n, for slow stores, runs one in n of the cases that write a
# file for each string.
use strict;
use warnings;

use HiveTest qw(data_path);
use PostgreSQL::Test::Utils;
use Test::More;
use TestStore qw(store_node);

my ($node, $store) = store_node('main', conf => 'hivefdw.trash_retention = 0');
my $stride = $ENV{HIVEFDW_STRIDE} // 1;
my $string_cases = 0;

$node->safe_psql('postgres', slurp_file(data_path('round_trip.sql')));

# Returns the output.  Anything on stderr, such as a warning, fails a test.
sub run_quietly
{
	my ($sql, $label) = @_;
	my (undef, $stdout, $stderr) =
	  $node->psql('postgres', "SET client_min_messages = warning; $sql");

	is($stderr, '', "$label: no complaint");
	return $stdout;
}

# The writer's settings are unlike the reader's.
sub round_trip
{
	my ($source, $options) = @_;
	my $label = "$source with $options";

	is( run_quietly(
			qq{
			CALL create_copy('$source', \$\$$options\$\$);
			BEGIN;
			SET LOCAL DateStyle = 'SQL, DMY';
			SET LOCAL IntervalStyle = sql_standard;
			SET LOCAL TimeZone = 'Asia/Kathmandu';
			SET LOCAL extra_float_digits = -5;
			SET LOCAL bytea_output = escape;
			INSERT INTO copy TABLE $source;
			COMMIT;
			SET TimeZone = 'America/St_Johns';
			SELECT differences('$source');}, $label),
		'',
		"$label: the same rows");
	return;
}

round_trip('typed', $_)
  foreach (
	q{format 'csv'},
	q{format 'csv', header 'match', on_error 'ignore'},
	q{format 'csv', delimiter '::', quote '''', escape '\', null 'NULL', trim 'true'},
	q{format 'csv', delimiter '0', header '3', footer '2', comment '1'},
	q{format 'csv', encoding 'UTF-16BE', compression 'gzip'},
	q{format 'csv', encoding 'GB18030', delimiter ';', decimal_separator ','},
	q{escape '\'},
	q{escape '\', delimiter '|', collection_delimiter ',', map_key_delimiter ':'},
	q{escape '^', delimiter ' ', null 'NULL', on_error 'set_null'},
	q{escape '\', delimiter '-', collection_delimiter ':', decimal_separator ','},
	map { "escape '\\', compression '$_'" } qw(gzip deflate bzip2 zstd snappy lz4));

round_trip('modest', $_)
  foreach (
	q{format 'text'},
	q{on_error 'hive'},
	q{encoding 'UTF-16', header 'true'},
	q{format 'opencsv', null '\N'},
	q{format 'csv', null 'NULL', partitioned_by 'bool'},
	q{delimiter '||', header 'match', encoding 'LATIN1'},
	q{decimal_separator ',', thousands_separator '.'},
	q{date_format 'epoch', timestamp_format 'epoch'},
	q{date_format 'epoch_ms', timestamp_format 'epoch_ms'},
	q{date_format 'DD Mon YYYY', timestamp_format 'DD/MM/YYYY HH12:MI:SS.US AM TZH:TZM'});

# Rows wait for their file as typed values in a format that is not text.
$node->safe_psql('postgres', 'ALTER DATABASE postgres SET hivefdw.buffer_typed_rows = on');
round_trip('typed', q{format 'csv', header 'match'});
round_trip('modest', q{format 'csv', null 'NULL', partitioned_by 'bool'});
$node->safe_psql(
	'postgres', q{
	CREATE TABLE spilled AS
		SELECT g % 30 AS part, g, repeat(md5(g::text), CASE WHEN g % 1000 = 0 THEN 9000 ELSE 10 END) AS long
		FROM generate_series(1, 40000) AS g});
round_trip('spilled', q{partitioned_by 'part'});
$node->safe_psql('postgres', 'ALTER DATABASE postgres RESET hivefdw.buffer_typed_rows');

sub try_strings
{
	my ($columns, $options, $refused) = @_;
	my $label = "$columns with $options";

	return if $string_cases++ % $stride != 0;
	is( run_quietly(
			qq{
			SELECT try_strings(\$\$$columns\$\$, \$\$$options\$\$);
			SELECT differences('accepted');
			DO \$\$ BEGIN PERFORM hivefdw.compact('copy'); END \$\$;
			SELECT differences('accepted');}, $label),
		$refused,
		"$label: $refused are refused, and the others read back, also once compacted");
	return;
}

# Each case has the number of strings that it cannot hold: with one column,
# and with three.
foreach my $case (
	[ q{format 'csv'}, 0, 0 ],
	[ q{format 'csv', header 'match'}, 0, 0 ],
	[ q{format 'csv', header 'true', footer '1', comment '#'}, 0, 0 ],
	[ q{format 'csv', delimiter ' ', trim 'true'}, 0, 0 ],
	[ q{format 'csv', delimiter '||', escape '\', null 'NULL'}, 0, 0 ],
	[ q{format 'csv', delimiter '§', on_error 'hive'}, 0, 0 ],
	[ q{format 'csv', last_column_takes_rest 'true'}, 0, 0 ],
	[ q{format 'csv', encoding 'UTF-16LE'}, 0, 0 ],
	[ q{format 'csv', null_values 'N/A,-'}, 2, 2 ],
	[ q{format 'csv', encoding 'LATIN1'}, 5, 5 ],
	[ q{format 'csv', encoding 'SJIS'}, 9, 9 ],
	[ q{format 'opencsv'}, 6, 6 ],
	[ q{format 'opencsv', on_error 'hive', null 'NULL'}, 5, 5 ],
	[ q{format 'text'}, 7, 7 ],
	[ q{on_error 'hive', header 'true'}, 7, 7 ],
	[ q{header 'match'}, 7, 7 ],
	[ q{delimiter '||', comment '#'}, 9, 11 ],
	[ q{delimiter '\t', null '', trim 'true'}, 12, 12 ],
	[ q{delimiter ',', last_column_takes_rest 'true'}, 6, 8 ],
	[ q{escape '\'}, 0, 0 ],
	[ q{escape '^', delimiter ' ', trim 'true'}, 5, 5 ],
	[ q{escape '\', delimiter '||', comment '#', null 'null', null_values 'N/A'}, 0, 0 ],
	[ q{escape '\', delimiter '\xA7', on_error 'hive'}, 0, 0 ],
	[ q{format 'csv', partitioned_by 'a'}, 3, 3 ])
{
	my ($options, @refused) = @$case;

	try_strings('s AS a', $options, $refused[0]);
	try_strings('s AS a, s AS b, s AS c', $options, $refused[1]);
}

# The same for a string alone in an array, and deep within nested values.
foreach my $case (
	[ q{format 'text'}, 10, 9 ],
	[ q{escape '\', collection_delimiter ','}, 2, 0 ],
	[ q{format 'csv', collection_delimiter '|', null 'NULL', trim 'true'}, 5, 5 ])
{
	my ($options, @refused) = @$case;

	try_strings('ARRAY[s] AS a', $options, $refused[0]);
	try_strings(q{ARRAY[ROW(s, '2020-01-01', '{1}'), ROW(s, '2020-01-02', '{2,3}')]::person[] AS a},
		$options, $refused[1]);
}

# A NULL among other items, under markers that nesting can and cannot hold.
foreach my $case (
	[ q{format 'text'}, 'all' ],
	[ q{escape '\'}, 'all' ],
	[ q{format 'csv', collection_delimiter '|'}, 'all' ],
	[ q{format 'csv', collection_delimiter '|', null 'n/a', trim 'true'}, 'all' ],
	[ q{collection_delimiter '/', null 'n/a'}, 'none' ],
	[ q{escape '\', null 'n\'}, 'none' ])
{
	my ($options, $held) = @$case;
	my (undef, $stdout, $stderr) = $node->psql(
		'postgres', qq{
		SET client_min_messages = warning;
		CREATE TEMP TABLE gaps AS SELECT '{NULL,1,NULL}'::int[] AS a, '(,,"{NULL,2}")'::person AS b;
		CALL create_copy('gaps', \$\$$options\$\$);
		INSERT INTO copy TABLE gaps;
		SELECT differences('gaps');});

	like(
		$stdout . $stderr,
		$held eq 'all' ? qr/\A\z/ : qr/cannot write a value of column "a"/,
		"NULL items with $options: holds $held");
}

done_testing();
