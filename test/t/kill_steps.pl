# kill -9 at every step of every change leaves the table all old or all new.
#
# HIVEFDW_STRIDE=n, for slow stores, tries about one step in n.  HIVEFDW_SEED
# chooses which.
use strict;
use warnings;

use Changes qw(changes begin_trial check_trial);
use Faults qw(fault_node fault_sql wait_for_recovery);
use Test::More;

my ($node, $store) = fault_node('main');
my $stride = $ENV{HIVEFDW_STRIDE} // 1;

srand($ENV{HIVEFDW_SEED} // 1);

# Returns whether the change committed, and whether the client heard so.
sub kill_at
{
	my ($change, $synchronous, $step) = @_;
	my $trial = begin_trial($store, $change);
	my $offset = -s $node->logfile;

	# Once the steps run out, kill the session just after its commit.
	my (undef, $stdout) = $node->psql('postgres',
			"$trial->{setup} SET synchronous_commit = $synchronous;"
		  . fault_sql('kill', $step)
		  . "$trial->{sql}\n\\echo acknowledged\n"
		  . fault_sql('kill', 1)
		  . 'SELECT pg_switch_wal();');
	wait_for_recovery($node, $offset);

	my $committed =
	  check_trial($node, $store, $trial, "synchronous_commit $synchronous, step $step");
	return ($committed, scalar $stdout =~ /acknowledged/);
}

foreach my $change (changes())
{
	my $first_step = 1;

	foreach my $synchronous (qw(on off))
	{
		my ($step, $aborted, $committed, $acknowledged) = ($first_step, 0);

		until ($acknowledged)
		{
			($committed, $acknowledged) = kill_at($change, $synchronous, $step);
			$aborted = $step unless $committed;

			# The steps before a commit vary, as it also clears up after earlier ones.
			if (!$aborted && $step > 1)
			{
				($step, $acknowledged) = (int($step / 2), 0);
				next;
			}

			$step += 1 + int rand(2 * $stride - 1);
		}
		ok($aborted, "$change->{name}: some kills came before the commit");
		ok($committed, "$change->{name}: an acknowledged commit survives");

		# The setting changes nothing until the commit record is written.
		$first_step = $aborted > 2 ? $aborted - 2 : 1;
	}
}

done_testing();
