# SPDX-License-Identifier: GPL-2.0
# Short threads leave no memory behind, in the tool or in the module.
# needs: x86_64 icount timeout=600 slow

field_kb() {
	awk -v name="$1:" '$1 == name { print $2 }' "$2"
}

# Sets $tool and $kernel, in KiB, once the threads have been reported and forgotten.
run_threads() {
	work name short join p short-threads "$1" [ ]
	sleep 1
	tool=$(field_kb RssAnon "/proc/$(cat rows.pid)/status")
	kernel=$(field_kb SUnreclaim /proc/meminfo)
	check_ge "$tool" 1 "the tool's memory"
	check_ge "$kernel" 1 "the kernel's memory"
}

# A thread takes over 150 bytes on each side, so the last 40,000 would leave 6 MB.
test_fifty_thousand_short_threads() {
	cg_make p
	stat_start rows -x, -e sched:sched_process_exit --tree p --per-thread -I 100
	run_threads 10000
	tool_before=$tool kernel_before=$kernel
	run_threads 40000
	stop rows
	note "growth in KiB: tool $((tool - tool_before)), kernel $((kernel - kernel_before))"
	check_le $((tool - tool_before)) 1024 "the tool's growth"
	check_le $((kernel - kernel_before)) 2048 "the kernel's growth"

	# Each exits once, and so do the two processes.
	check_eq "$(cut -d, -f3 rows | grep -cx 1)" 50002
	check_silent cat rows.err
}
