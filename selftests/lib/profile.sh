# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# Helpers for the guest tests of "cgperf record". /usr/hot is from selftests/hot.

PATH=$PATH:/usr/hot

# record OPTION...: ten samples for each million instructions of user code.
record() {
	cgperf record -e cpu-clock:u -F 10000 "$@"
}

# profile COMMAND...: record it, in the cgroup a, with the options in $RECORD.
profile() {
	cg_make a
	# shellcheck disable=SC2086 # they are several
	start rec record ${RECORD-}
	cg_run a "$@"
	stop rec
}

# check_stack REGEX: ten million instructions are 100 samples.
check_stack() { check_ge "$(hits a "$1")" 90 "hits of $1 in: $(folded a)"; }

# folded CGROUP
folded() {
	cgperf report --folded --cgroup "$1"
}

# hits CGROUP [REGEX]: of the folded stacks that match.
hits() {
	folded "$1" | STACK=${2-} awk '{ hits = $NF; sub(/ [0-9]+$/, "") }
		$0 ~ ENVIRON["STACK"] { sum += hits } END { printf "%.0f\n", sum }'
}

# percent CGROUP LABEL: what the report shows for the hottest stream that ends there.
percent() {
	cgperf report --cgroup "$1" | sed -n "s/^ *\([0-9.]*\)% *[0-9]*  $2\$/\1/p" | head -n 1
}

# samples CGROUP
samples() {
	cgperf report --cgroup "$1" | sed -n 's/^\[.*\]  samples: \([0-9]*\),.*/\1/p'
}

# header KEY: a number from the profile's heading.
header() {
	cgperf report --json | sed -n "1,2s/.*\"$1\": \([0-9]*\).*/\1/p"
}

# run_jobs: make jobs/a and jobs/b, which divide their time 3:1 and 1:3 between f and g.
run_jobs() {
	cg_make jobs/a jobs/b
	cg_run jobs/a hot f 90 g 30 &
	cg_run jobs/b hot f 30 g 90
	wait $!
	rmdir "$CG/jobs/a" "$CG/jobs/b"
}

check_jobs() {
	note "$(header samples) samples; f has $(percent jobs/a 'f hot')% of jobs/a's" \
		"$(samples jobs/a), and $(percent jobs/b 'f hot')% of jobs/b's $(samples jobs/b)"
	check_ge "$(samples jobs/a)" 1000
	check_ge "$(samples jobs/b)" 1000
	check_range "$(percent jobs/a 'f hot')" 72 78
	check_range "$(percent jobs/a 'g hot')" 22 28
	check_range "$(percent jobs/b 'f hot')" 22 28
	check_range "$(percent jobs/b 'g hot')" 72 78
	check_range "$(percent jobs 'f hot')" 47 53
	check_contains "$(cgperf report)" '; 0 lost, '
}
