# Reading HDFS and S3: names, listings, pruning, ranges, and files that change.
use strict;
use warnings;

use FaultProxy;
use HiveTest qw(sql_error write_file);
use IO::Compress::Gzip qw(gzip);
use RemoteTest qw(for_each_store external_table numbers start_psql finish_psql);
use Test::More;

my ($node, $store, $proxy);

sub sql
{
	my ($sql) = @_;

	return $node->safe_psql('postgres', $sql);
}

sub create_table
{
	my ($name, $path, @rest) = @_;

	return sql(external_table($name, $store->url($path), @rest));
}

sub test_names
{
	my @names = ('a b', 'a+b', 'a%20b', 'a=b;c', 'a&b?c#d', '<a>', 'é€', 'z~!*()');

	$store->put("odd + %41/$_", "$_\n") for @names;
	$store->put("odd + %41/$_", "hidden\n") for '_SUCCESS', '.crc', '_temporary/x';
	$store->put('odd + %41/empty', '');
	$store->put('odd + %41 sibling/x', "sibling\n");
	create_table('odd', 'odd + %41', 'name text, _filename text');
	is(sql(q{SELECT name FROM odd WHERE right(_filename, length(name)) = name ORDER BY 1}),
		join("\n", sort @names), 'awkward names are listed and read');
	is(sql('SELECT count(*) FROM odd'), scalar @names, 'hidden names and siblings are not');

	create_table('one', 'odd + %41/a+b', 'name text');
	is(sql('TABLE one'), 'a+b', 'a location may be a file');
	create_table('glob', 'odd*1/a[+ ]b', 'name text');
	is(sql('SELECT count(*) FROM glob'), 2, 'or a glob');
	create_table('missing', 'odd', 'name text');
	like(sql_error($node, 'TABLE missing'), qr/does not exist/, 'a missing one is an error');
	return;
}

sub test_own_locations
{
	$store->put("own/2024/05/0$_/part", "$_\n") for 1 .. 3;
	create_table('dated', 'own', 'n int, day date', "partitioned_by 'day', partition_path '{day:YYYY/MM/DD}'");
	is(sql("SELECT sum(n) FROM dated WHERE day > '2024-05-01'"), 5, 'partition_path');
	create_table('deep', 'own/**/part', 'n int');
	is(sql('SELECT sum(n) FROM deep'), 6, 'two stars');

	my $local = PostgreSQL::Test::Utils::tempdir();

	write_file("$local/k=0/part", "10\n");
	sql(external_table('mixed', $local, 'n int, k int', "partitioned_by 'k'"));
	sql("SELECT hivefdw.add_partition('mixed', '{\"k\": $_}', '${\ $store->url(qq{own/2024/05/0$_})}')") for 1 .. 3;
	is(sql('SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0; SELECT sum(n), sum(k) FROM mixed'),
		'16|6', 'a local table has partitions in the store');
	sql("SELECT hivefdw.add_partition('dated', '{\"day\": \"2020-01-01\"}', '$local/k=0')");
	is(sql('SELECT sum(n) FROM dated'), 16, 'and the reverse');
	return;
}

sub test_partitions
{
	for my $day (1 .. 40)
	{
		gzip(\"$day\n", \my $packed);
		$store->put("days/day=$day/place=a%3Ab c/part.gz", $packed);
	}
	create_table('days', 'days', 'n int, day int, place text', "partitioned_by 'day, place'");
	is(sql('SELECT sum(n), sum(day), min(place) FROM days'), '820|820|a:b c', 'partitions');

	$proxy->rules;
	is(sql('SELECT n FROM days WHERE day = 7'), 7, 'one partition');
	is_deeply([ grep { m{(?:/|%2F)day%3D(?!7\b)} } @{ $proxy->seen->{requests} } ],
		[], 'the others are not even listed');
	return;
}

sub test_many_files
{
	my $count = $store->isa('TestStore::S3') ? 1100 : 100;    # more than a page
	my $slow = FaultProxy->new($store->port, '--delay', 20);
	my $option = $store->address_option;
	my $slowly = "BEGIN; ALTER SERVER hive OPTIONS (SET $option '${\ $slow->url}');"
	  . 'SET max_parallel_workers_per_gather = 0;';

	$store->put("many/part-$_", "$_\n") for 1 .. $count;
	create_table('many', 'many', 'n int');
	is( sql("$slowly SELECT count(*), sum(n) FROM many"),
		"$count|" . $count * ($count + 1) / 2,
		'a listing of several pages');
	cmp_ok($slow->seen->{peak}, '>', 4, 'small files are fetched side by side');
	cmp_ok($slow->seen->{connections}, '<=', 64, 'on reused connections');

	$slow->rules;
	is(sql("$slowly SELECT count(*) FROM days"), 40, 'many directories');
	cmp_ok($slow->seen->{peak}, '>', 4, 'are listed side by side');
	return;
}

sub test_ranges
{
	my $sum = 'SELECT count(*), sum(n), max(t) = min(t) FROM big';

	$store->put('big/data', numbers(400_000));
	create_table('big', 'big', 'n int, t text');
	is(sql($sum), '400000|80000200000|t', 'a file of several ranges');
	is( sql(    'SET hivefdw.split_size = 1000003; SET parallel_setup_cost = 0;'
			  . "SET min_parallel_table_scan_size = 0; $sum"),
		'400000|80000200000|t',
		'in splits, by parallel workers');
	is( sql(q{
			BEGIN;
			DECLARE a CURSOR FOR SELECT n FROM big;
			DECLARE b CURSOR FOR SELECT n FROM big;
			FETCH a; MOVE 250000 b; SELECT count(*) FROM big; FETCH b; MOVE 399998 a; FETCH a}),
		"1\n400000\n250001\n400000",
		'open cursors do not starve each other');
	is( sql(q{
			ANALYZE big;
			SELECT reltuples BETWEEN 3.6e5 AND 4.4e5 FROM pg_class WHERE relname = 'big'}),
		't',
		'ANALYZE');

	# The ranges behind one that is held up go into their buffers meanwhile.
	$proxy->rules(
		{   match => '^GET (?:/_port/.*|/test1)/big/data',
			fault => 'stall',
			after => 3_000_000,
			count => 1
		});
	is( sql(q{
			SET hivefdw.remote_timeout = '2s';
			SELECT count(*) FROM (SELECT *, row_number() OVER () FROM big) AS s
			WHERE n = row_number AND t = repeat('x', 92)}),
		400_000,
		'a slow range keeps its place');
	is($proxy->seen->{faults}, 1, 'and was slow');

	$proxy->rules;
	sql("SET hivefdw.split_size = 16777216; SET max_parallel_workers_per_gather = 0; $sum");
	is(scalar(grep { m{^GET (?:/_port/.*|/test1)/big/data} } @{ $proxy->seen->{requests} }),
		3, 'the end of a split costs no request of its own');
	return;
}

# On S3 a range is longer than its buffer, for as long as the store keeps up.
sub test_long_ranges
{
	my $alone = "SET max_parallel_workers_per_gather = 0; SET hivefdw.remote_timeout = '1h';";
	my $in_order = qq{$alone
		SELECT count(*) FROM (SELECT *, row_number() OVER () FROM long) AS s
		WHERE n = row_number AND t = repeat('x', 92)};
	my @data = (match => '^GET /test1/long/data');
	my @first = (@data, count => 1, after => 20_000_000);

	$store->put('long/data', numbers(1_000_000));
	create_table('long', 'long', 'n int, t text');
	is(sql('SELECT count(*), sum(n) FROM long'), '1000000|500000500000', 'long splits');
	is( sql(q{
			BEGIN;
			DECLARE a CURSOR FOR SELECT n FROM long;
			MOVE 300000 a; SELECT count(*) FROM long; MOVE 699999 a; FETCH a}),
		"1000000\n1000000",
		'a long range waits for its cursor');

	for my $fault (qw(cut short))
	{
		$proxy->rules({ @first, fault => $fault });
		is(sql($in_order), 1_000_000, "a long range goes on after the fault '$fault'");
		is($proxy->seen->{faults}, 1, 'which it met');
	}

	$proxy->rules({ @first, fault => 'stall' });
	is(sql($in_order), 1_000_000, 'one that falls behind is given up');
	cmp_ok(scalar @{ $proxy->seen->{requests} }, '>', 16, 'for many short ones');

	$proxy->rules({ @first, fault => 'stall' }, { @data, fault => 'hold' });

	my $query = start_psql($node, $in_order);

	$proxy->await_fault(8);
	$store->put('long/data', numbers(1_000_000, 'y'));
	$proxy->rules;
	like(finish_psql($query), qr/changed while it was being read/, 'of the same version only');
	return;
}

# The first range is let through, and the others only after the change.
sub test_changes
{
	my %changes = (
		replaced => sub { $store->put('big/data', numbers(400_000, 'y')) },
		shortened => sub { $store->put('big/data', numbers(10)) },
		removed => sub { $store->remove('big/data') });

	for my $how (sort keys %changes)
	{
		$store->put('big/data', numbers(400_000));
		$proxy->rules(
			{ match => '^GET (?!.*(?:STATUS|_port)).*big/data', skip => 2, fault => 'hold' });

		my $query = start_psql($node,
				'SET hivefdw.split_size = 16777216; SET max_parallel_workers_per_gather = 0;'
			  . 'SELECT count(*), min(t), max(t) FROM big');

		$proxy->await_fault;
		$changes{$how}->();
		$proxy->rules;
		like(
			finish_psql($query),
			qr{^ERROR:  file ".*big/data" changed while it was being read},
			"a file that is $how during a scan is an error");
	}
	return;
}

sub test_s3_spellings
{
	$store->put($_, '') for 'many/', 'many/empty/', 'many/sub_$folder$';
	sql(external_table('s3a', $store->url('many') =~ s/^s3/s3a/r, 'n int'));
	is(sql('SELECT count(*) FROM s3a'),
		1100, 's3a:// is s3://, and directory markers are not files');
	return;
}

for_each_store(
	sub {
		($node, $store, $proxy) = @_;
		test_names();
		test_partitions();
		test_own_locations();
		test_many_files();
		test_ranges();
		test_changes();
		return unless $store->isa('TestStore::S3');
		test_long_ranges();
		test_s3_spellings();
	});

done_testing();
