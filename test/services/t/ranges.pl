# Reading several ranges of one file in one call, as a columnar format does.
use strict;
use warnings;

use Cwd qw(abs_path);
use Digest::MD5 qw(md5_hex);
use FaultProxy;
use HiveTest qw(sql_error);
use List::Util qw(shuffle);
use RemoteTest qw(for_each_store set_address start_psql finish_psql);
use Test::More;
use TestStore qw(store_node);

my $MB = 1_000_000;
my $module = abs_path('test/services/read_ranges.so');
my $data = pack 'N*', 1 .. 10 * $MB;
my @scattered = map { [ $_ * $MB, 50_000 ] } 1 .. 10;
my ($node, $store);

# Each range is an array of its offset and its size.
sub query
{
	my (@ranges) = @_;
	my $numbers = join ',', map { @$_ } @ranges;

	return "SELECT md5(read_ranges('${\ $store->url('file')}', '{$numbers}'))";
}

sub check_ranges
{
	my ($name, @ranges) = @_;

	return is($node->safe_psql('postgres', query(@ranges)),
		md5_hex(map { substr $data, $_->[0], $_->[1] } @ranges), $name);
}

sub test_bytes
{
	my $size = length $data;

	$node->safe_psql('postgres',
		"CREATE FUNCTION read_ranges(text, bigint[]) RETURNS bytea LANGUAGE c AS '$module'");
	$store->put('file', $data);

	check_ranges('no ranges');
	check_ranges('both ends, and empty ranges', [ $size - 8, 8 ], [ $size, 0 ], [ 0, 4 ], [ 2, 0 ]);
	check_ranges('overlapping ranges', [ 100, 1000 ], [ 100, 1000 ], [ 500, 10 ], [ 1099, 50 ]);
	check_ranges('ranges larger than a buffer', [ 20 * $MB, 20 * $MB ], [ 3, 19 * $MB ]);
	srand 1;
	check_ranges('more ranges than requests in flight',
		map { [ int rand 39 * $MB, int rand 20_000 ] } 1 .. 150);

	like(
		sql_error($node, query($_)),
		qr/could not read $_->[1] bytes at offset $_->[0] of file/,
		"a range at $_->[0] is outside the file") for [ -1, 4 ], [ $size - 3, 4 ], [ $size + 1, 0 ];
	return;
}

sub test_requests
{
	my $proxy = FaultProxy->new($store->port, '--delay', 20);
	my $fetch = '^GET (?:/_port/.*|/test1)/file';
	my $fetches = sub { scalar grep { /$fetch/ } @{ $proxy->seen->{requests} } };

	set_address($node, $store, $proxy->url);
	check_ranges('near ranges', shuffle map { [ $_ * 100_000, 1000 ] } 1 .. 20);
	is($fetches->(), 1, 'share one request');

	$proxy->rules({ match => $fetch, fault => 'cut', after => 20_000, count => 3 });
	check_ranges('broken connections', @scattered);
	is($fetches->(), 13, 'cost one more request each');

	# All ten requests must arrive while none has been answered.
	$proxy->rules({ match => $fetch, fault => 'hold' });

	my $job = start_psql($node, query(@scattered));

	$proxy->await_fault(10);
	is($fetches->(), 10, 'far ranges are fetched side by side');
	$store->put('file', 'x' x length $data);
	$proxy->rules;
	like(finish_psql($job), qr/changed while it was being read/, 'from one version of the file');
	return;
}

($node, $store) = store_node('local');
subtest Local => \&test_bytes;
$node->stop;

for_each_store(
	sub {
		($node, $store) = @_;
		test_bytes();
		test_requests();
	});

done_testing();
