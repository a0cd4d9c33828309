# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2154 # measure sets the other variables
#
# The cost of many cgroups: from start to exit, of one interval, and in memory.

# Long enough for a print and a visit to every cgroup.
INTERVAL_MS=5000

kernel_kib() {
	awk '/^(Slab|VmallocUsed|Percpu):/ { sum += $2 } END { print sum }' /proc/meminfo
}

# check_rows OFFSET PATTERN WANTED: after that byte, so many rows of ours match.
check_rows() {
	found=$(tail -c "+$(($1 + 1))" rows | grep -F ",$PREFIX" | grep -c -e "$2") || :
	[ "$found" = "$3" ] || fail "did not count: $found rows match '$2', not $3"
}

measure_run() {
	for _ in $(seq "$repeat"); do
		cost "$whose" run "$@" -- true >spent 2>errors || fail "$(cat errors)"
		check_rows 0 , $((nr_cgroups * 4))
		sample run "$(cat spent)"
	done
}

# measure_print QUANTITY N: a task visits that many cgroups before each print.
measure_print() {
	for _ in $(seq "$repeat"); do
		work cpu 0 visit "$PREFIX" "$2"
		cost "$whose" print "$pid" rows >spent 2>>errors || fail "$(cat errors)"
		read -r ns offset <spent
		check_rows "$offset" , $((nr_cgroups * 4))
		check_rows "$offset" ",$(first_events 1),${PREFIX}[0-9]*,[1-9]" "$2"
		sample "$1" "$ns"
	done
}

# The first print is not measured. Memory is, after the last.
measure_intervals() {
	before=$(kernel_kib)
	rm rows
	"$@" -I $INTERVAL_MS 2>errors &
	pid=$!
	sleep $((INTERVAL_MS / 1000))
	wait_for grep -qs , rows
	sleep 2
	measure_print interval 1
	# perf's time for a print grows with the square of the cgroups that ran.
	case $tool/$nr_cgroups in
	perf*/10000) ;;
	*) measure_print busy-interval "$nr_cgroups" ;;
	esac
	sample kernel-memory $((($(kernel_kib) - before) * 1024))
	sample tool-memory $(($(awk '/^VmHWM:/ { print $2 }' "/proc/$pid/status") * 1024))
	kill -KILL $pid
}

# A pattern, since perf's time grows with the square of a list's length.
measure_scale() {
	# shellcheck disable=SC2046 # a list of words
	set -- $(stat_command "^$PREFIX") -e "$(first_events 4)" -o rows
	measure_run "$@"
	settle
	measure_intervals "$@"
	wait
	[ "$mode/$tool" != guest/cgperf-tree ] || sample kernel-read "$(protocol read_cost)"
}

# The first visit fills the kernel's caches of names, which no tool should pay for.
scale() {
	[ -z "$registers" ] || { gap skipped cgperf "the PMU plays no part: see x86_64"; return; }
	nr_cgroups=$1
	work mkdirs "$PREFIX" "$nr_cgroups"
	work visit "$PREFIX" "$nr_cgroups"
	settle
	each_tool "$tools" measure_scale
}

case_scale_100() { scale 100; }
case_scale_1000() { scale 1000; }
case_scale_10000() { scale 10000; }
