# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2154 # measure sets the other variables
#
# What each CPU of a quiet machine pays. This needs a guest of its own, with 16 of them.

calls_to_others() {
	awk '/Function call/ { for (i = 3; i <= NF; i++) sum += $i } END { print sum }' /proc/interrupts
}

# The median of the interrupts that other CPUs take while a sleeping task is moved.
measure_moves() {
	work sleep 1000000 &
	for i in $(seq 21); do
		before=$(calls_to_others)
		echo $! >"$CG/$PREFIX$((i % 2))/cgroup.procs"
		echo $(($(calls_to_others) - before))
	done | sort -n | sed -n 11p >calls
	sample move-interrupts "$(cat calls)"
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
