# shellcheck shell=bash
#
# Shared by the scripts that run a throw-away PostgreSQL.  Sourcing it changes
# to the top of the checkout.

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit
export PG_CONFIG=${PG_CONFIG:-pg_config}

# Nothing may reach a cluster that the caller's environment points to.
unset PGHOST PGHOSTADDR PGPORT PGUSER PGDATABASE PGSERVICE PGOPTIONS PGDATA \
	PGCLUSTER PGPASSWORD PGSSLMODE PGCLIENTENCODING
umask 022

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# Build, showing only the compiler's complaints.
build() {
	make -s --no-print-directory "$@"
}

# A command through which as_server_user runs what it is given.
confine=()

# PostgreSQL refuses to run as root, so root hands the server to "nobody".
as_server_user() {
	if ((EUID == 0)); then
		"${confine[@]}" setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups \
			env USER=nobody LOGNAME=nobody HOME="$work" "$@"
	else
		"${confine[@]}" "$@"
	fi
}

give_to_server_user() {
	((EUID != 0)) || chown -R nobody: "$@"
}

# Make the directory $work, which holds everything that a run creates.
make_work_dir() {
	work=$(mktemp -d "${TMPDIR:-/tmp}/hivefdw-$1.XXXXXX")
	give_to_server_user "$work"
}

# Link the entries of directory $1 into its twin under $work/install.
link_entries() {
	mkdir -p "$work/install$1"
	find "$1/" -mindepth 1 -maxdepth 1 ! -name 'hivefdw*' ! -name extension \
		-exec ln -sf -t "$work/install$1" {} +
}

# Put the programs of the copy that private_install made first on PATH.
use_private_install() {
	PG_CONFIG=$(command -v "$PG_CONFIG")
	PATH=$work/install$("$PG_CONFIG" --bindir):$PATH
}

# conda's way of setting a program's prefix defeats PostgreSQL's relocation,
# but leaves spare bytes after each path.  Use them to point the copy of the
# server at the copies of the directories given.
relocate_conda_server() {
	ROOT=$work/install DIRS=$(printf '%s\n' "$@") perl -0777 -pi -e '
		my $spare = length $ENV{ROOT};
		for my $dir (split /\n/, $ENV{DIRS}) {
			s/\Q$dir\E\0{$spare}(?=\0)/$ENV{ROOT}$dir/g;
		}' "$work/install$("$PG_CONFIG" --bindir)/postgres"
}

# An instrumented library needs the sanitizer's run time loaded before all else,
# so put a script that does that in the place of the server.  LD_PRELOAD would
# also reach the programs that the server runs.
preload_sanitizer() {
	local server runtime loader

	runtime=$(build show-SANITIZER_RUNTIME)
	[[ $runtime ]] || return 0
	server=$work/install$("$PG_CONFIG" --bindir)/postgres
	loader=$(ldd "$server" | awk '/ld-linux/ { print $1 }')
	mv "$server" "$server.real"
	build "build/start-$VARIANT.so"
	cp "build/start-$VARIANT.so" "$work/start.so"
	cat >"$server" <<-SCRIPT
		#!/bin/sh
		log=log_path=\${HIVEFDW_SANITIZER_LOG:-$work/sanitizer}
		export ASAN_OPTIONS=detect_leaks=0:detect_stack_use_after_return=0:\$log
		export UBSAN_OPTIONS=print_stacktrace=1:\$log
		exec $loader --preload "$runtime:$work/start.so" "$server.real" "\$@"
	SCRIPT
	chmod +x "$server"
}

# Put a script in the place of the server that runs it under Valgrind.  Valgrind
# follows the server's forks, but not the programs that they execute.  The runs
# that initdb and pg_ctl make for themselves do not load the extension, and are
# spared.
run_under_valgrind() {
	local server

	server=$work/install$("$PG_CONFIG" --bindir)/postgres
	mv "$server" "$server.real"
	cat >"$server" <<-SCRIPT
		#!/bin/sh
		case \$1 in -V | -C | --boot | --check | --single) exec "$server.real" "\$@" ;; esac
		exec valgrind --quiet --leak-check=no --vgdb=no --num-callers=20 \\
			--suppressions="$("$PG_CONFIG" --bindir)/../share/valgrind.supp" \\
			--log-file="$work/sanitizer.%p" "$server.real" "\$@"
	SCRIPT
	chmod +x "$server"
}

# Install the extension into a copy of PostgreSQL under $work.  The programs
# find their libraries relative to their own real path, so they are copied;
# links will do for the rest.
private_install() {
	local bindir sharedir pkglibdir

	bindir=$("$PG_CONFIG" --bindir)
	sharedir=$("$PG_CONFIG" --sharedir)
	pkglibdir=$("$PG_CONFIG" --pkglibdir)
	if [[ ! -d $work/install ]]; then
		mkdir -p "$work/install$bindir"
		cp "$bindir"/{postgres,initdb,psql,pgbench,createdb,dropdb,vacuumdb,pg_*} \
			"$work/install$bindir"
		link_entries "$pkglibdir"
		link_entries "$sharedir"
		link_entries "$sharedir/extension"
		[[ ! -d $bindir/../conda-meta ]] || relocate_conda_server "$sharedir" "$pkglibdir"
		if [[ ${VALGRIND-} ]]; then run_under_valgrind; else preload_sanitizer; fi
	fi
	build install DESTDIR="$work/install"
	use_private_install
}

# Point clients at the cluster under $work.
use_cluster() {
	export PGHOST=$work PGPORT=5432 PGUSER=postgres PGDATABASE=postgres
}

pg_control() {
	(cd "$work" && as_server_user pg_ctl -s -D "$work/data" -l "$work/server.log" "$@")
}

# Create and start the cluster.  Arguments are lines for postgresql.conf.
start_cluster() {
	(cd "$work" && as_server_user initdb -D data -U postgres -A trust \
		-E UTF8 --locale=C --no-sync >/dev/null)
	printf '%s\n' "listen_addresses = ''" "port = 5432" \
		"unix_socket_directories = '$work'" "$@" >>"$work/data/postgresql.conf"
	pg_control start || {
		cat "$work/server.log" >&2
		die "could not start PostgreSQL"
	}
	use_cluster
}

# Stop every cluster under $work, those of TAP tests too, and remove it all.
remove_work_dir() {
	local pidfile

	while read -r pidfile; do
		(cd "$work" && as_server_user pg_ctl -s -D "${pidfile%/*}" -m immediate stop) \
			2>/dev/null || true
	done < <(find "$work" -maxdepth 9 -name postmaster.pid 2>/dev/null)
	chmod -R u+rwX "$work"
	rm -rf "$work"
}

# Copy the tests to $work/tree, since the server's user may be unable to read
# the checkout.
copy_tests() {
	local path

	mkdir -p "$work/tree"
	for path in sql expected test docs README.md; do
		[[ ! -e $path ]] || cp -R "$path" "$work/tree"
	done
	give_to_server_user "$work/tree"
}

# Run one TAP script, named by its path, in $work/tree.  Its logs stay there.
run_tap_script() {
	local pgxs modules

	# Not every build installs the test modules; those of another major work.
	pgxs=$(dirname "$("$PG_CONFIG" --pgxs)")/..
	for modules in "$pgxs/test/perl" /usr/lib/postgresql/*/lib/pgxs/src/test/perl; do
		[[ ! -d $modules ]] || break
	done
	as_server_user mkdir -p "$work/tree/results/tap/tmp_check/log"
	(cd "$work/tree" && as_server_user env -u PGHOST -u PGPORT -u PGUSER -u PGDATABASE \
		TESTDIR="$work/tree/results/tap" TESTDATADIR="$work/tree/results/tap/tmp_check" \
		TESTLOGDIR="$work/tree/results/tap/tmp_check/log" TMPDIR="$work" \
		PG_REGRESS="$pgxs/test/regress/pg_regress" \
		prove -I "$modules" -I test/perl "$@" </dev/null)
}

# Run a command as the test called $1, which a report from a sanitizer or from
# Valgrind also fails.  Its output is shown if it fails or VERBOSE is set.  The
# verdict is added to $work/verdicts.
check() {
	local label=$1 start=${EPOCHREALTIME//[.,]/} verdict=ok report

	shift
	"$@" >"$work/output" 2>&1 || verdict=FAILED
	for report in "$work"/sanitizer.*; do
		[[ -s $report ]] || continue
		verdict=FAILED
		mkdir -p results/log
		cat "$report" >>"results/log/${report##*/}"
		{ tr -d '\0' <"$report" | sed -n 1,40p && cat "$work/output"; } >"$work/both"
		mv "$work/both" "$work/output"
		: >"$report"
	done
	echo "$verdict $label" >>"$work/verdicts"

	# One write keeps the lines of tests that run at the same time apart.
	{
		printf '%-6s %-44s %6d ms\n' "$verdict" "$label" \
			$(((${EPOCHREALTIME//[.,]/} - start) / 1000))
		[[ $verdict == ok && ! ${VERBOSE-} ]] || head -n "${DIFF_LINES:-200}" "$work/output"
	} >"$work/shown"
	cat "$work/shown"
}

# Count the verdicts in the files given, and fail if any test did.
summarize() {
	local passed failed

	mapfile -t passed < <(sed -n 's/^ok //p' "$@")
	mapfile -t failed < <(sed -n 's/^FAILED //p' "$@")
	if ((${#failed[@]})); then
		echo "Failed: ${failed[*]}"
		echo "The actual output, the differences and the logs are in results/."
	fi
	echo "${#passed[@]} passed, ${#failed[@]} failed"
	((${#failed[@]} == 0))
}
