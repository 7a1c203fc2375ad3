# Changes the files of the private copy of PostgreSQL that a test runs on.
# They are put back when the test ends.
package Installation;

use strict;
use warnings;

use Carp qw(croak);
use Exporter qw(import);
use File::Copy qw(copy);

our @EXPORT_OK = qw(installed_path replace_file restore_file);

my %replaced;

# The path of a file below a directory that pg_config names, such as PKGLIBDIR.
sub installed_path
{
	my ($node, $directory, $name) = @_;
	my $path =
	  $node->safe_psql('postgres', "SELECT setting FROM pg_config WHERE name = '$directory'");

	croak "$path is not part of a private copy" if index($path, "$ENV{TMPDIR}/install/") != 0;
	return "$path/$name";
}

# Put a copy of $source at $path, or with no source leave nothing there.
sub replace_file
{
	my ($path, $source) = @_;

	restore_file($path);
	rename $path, "$path.saved" or $!{ENOENT} or croak "could not rename $path: $!";
	$replaced{$path} = 1;
	return unless defined $source;
	copy($source, $path) or croak "could not copy $source: $!";
	return;
}

sub restore_file
{
	my ($path) = @_;

	return unless delete $replaced{$path};
	unlink $path;
	rename "$path.saved", $path or $!{ENOENT} or croak "could not restore $path: $!";
	return;
}

END
{
	restore_file($_) for keys %replaced;
}

1;
