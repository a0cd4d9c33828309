# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2154 # measure sets the other variables
#
# What each CPU of a quiet machine pays. This needs a guest of its own, with 16 of them.

# move PID N
move() {
	for i in $(seq "$2"); do
		echo "$1" >"$CG/$PREFIX$((i % 2))/cgroup.procs"
	done
}

# All the interrupts for ten moves of a sleeping task. A running one shows that they are seen.
measure_moves() {
	watch_move_interrupts
	work sleep 1000000 &
	wait_for grep -q '^State:.S' /proc/$!/status
	sleep 1
	move $! 10
	sample move-interrupts "$(move_interrupts)"
	move 0 1
	[ "$(move_interrupts)" -gt 0 ] || fail "the probe saw no interrupt for a running task"
	unwatch_move_interrupts
}

measure_cpus() {
	keep_to_cpu 0
	before=$(kernel_kib)
	start rows cgperf stat -x, -a --tree / -e "$(first_events 4)" -o rows
	sample cpu-memory $((($(kernel_kib) - before) * 1024 / 16))
	measure_moves
	stop rows
	grep -q "^[0-9].*,/," rows || fail "did not count: $(head -n 3 rows)"
}

case_cpus_16() {
	case $tools in *cgperf-tree*) ;; *) return 0 ;; esac
	if [ "$mode" = native ]; then
		gap skipped cgperf-tree "it has a meaning only in a guest"
		return
	fi
	work mkdirs "$PREFIX" 2
	each_tool cgperf-tree measure_cpus
}
