# shellcheck shell=bash
#
# Runs tests several at a time.  JOBS says how many: by default one for each
# core, and at most four.  Each job has a directory below $work, with its own
# copies of PostgreSQL and of the tests, and sees that directory as $work.

# shellcheck source=test/harness/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

JOBS=${JOBS:-$(($(nproc) < 4 ? $(nproc) : 4))}

# Build from within a job.  Targets share objects, so the jobs take turns.
build_in_turn() (
	flock 9 && build "$@"
) 9>build/lock

prepare_job() {
	local work=$work/job$1 PATH=$PATH

	as_server_user mkdir "$work"
	private_install
	copy_tests
	: >"$work/verdicts"
}

# Be job number $1: call function $2 on each test that no other job has taken.
run_job() {
	local claims=$work/claims work=$work/job$1 test

	use_private_install
	for test in "${@:3}"; do
		if mkdir "$claims/${test//\//-}" 2>/dev/null; then "$2" "$test"; fi
	done
}

# End the jobs, bring their logs to results/log, and remove all that they made.
finish_jobs() {
	local directory

	# shellcheck disable=SC2046  # one word per process
	kill $(jobs -p) 2>/dev/null || true
	mkdir -p results/log
	for directory in "$work"/job*; do
		cat "$directory/server.log" >>results/log/server.log 2>/dev/null || true
		cp -R "$directory/tree/results/tap/tmp_check/log/." results/log 2>/dev/null || true
	done
	remove_work_dir
}

# Call function $1, which uses "check", on each of the tests that follow.  Fail
# if any check did.
run_jobs() {
	local count=$((JOBS < $# - 1 ? JOBS : $# - 1)) job pids=() pid

	rm -rf results/log
	make_work_dir test
	trap finish_jobs EXIT
	mkdir "$work/claims"
	for job in $(seq "$count"); do
		prepare_job "$job"
	done
	"$PG_CONFIG" --version

	for job in $(seq "$count"); do
		run_job "$job" "$@" &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid" || die "a job ended before it had run its tests"
	done
	summarize "$work"/job*/verdicts
}
