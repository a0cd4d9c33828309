# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# Helpers for the guest tests of "cgperf record -b".

# shellcheck source=selftests/lib/profile.sh
. /selftests/lib/profile.sh

# A sample every 20,000 instructions or so. It is a prime, so as not to keep step with a loop.
PERIOD=40009

# unthrottled COMMAND...: the kernel would lower its limit, since branches are slow to read.
unthrottled() {
	_limits=/proc/sys/kernel/perf_ _status=0
	_percent=$(cat ${_limits}cpu_time_max_percent) _rate=$(cat ${_limits}event_max_sample_rate)
	echo 100000 >${_limits}event_max_sample_rate
	echo 0 >${_limits}cpu_time_max_percent
	"$@" || _status=$?
	echo "$_percent" >${_limits}cpu_time_max_percent
	echo "$_rate" >${_limits}event_max_sample_rate
	return $_status
}

# branches FILE 'OPTION...' COMMAND...: record it, in the cgroup a.
branches() {
	_file=$1 _options=$2
	shift 2
	cg_make a
	# shellcheck disable=SC2016,SC2086 # for the inner shell; they are several
	unthrottled cgperf record -e cycles:u -c $PERIOD --tree a -o "$_file" $_options -- \
		sh -c 'echo 0 >"$0"; exec "$@"' "$CG/a/cgroup.procs" "$@"
}
