# SPDX-License-Identifier: GPL-2.0
# Thousands of cgroups between two reads, and the limits of memory.
# needs: module icount not=debug timeout=240

# shellcheck source=selftests/lib/module.sh
. /selftests/lib/module.sh

unreclaimable_kb() {
	awk '$1 == "SUnreclaim:" { print $2 }' /proc/meminfo
}

anonymous_kb() {
	awk '$1 == "RssAnon:" { print $2 }' "/proc/$(cat "$1.pid")/status"
}

# Sleep takes no real time here, so an interval is long enough to hold a whole round.
round() {
	work churn "p/$1" 2000 2 sleep 250000
	wait_for no_dying_below p
	echo 2 >/proc/sys/vm/drop_caches
	work sleep 5000
}

test_all_are_named_and_memory_comes_back() {
	cg_make p
	stat_start rows -x, -I 100000 --tree p -e page-faults
	round a
	kernel=$(unreclaimable_kb) tool=$(anonymous_kb rows)
	check_ge "$kernel" 1 'kB of kernel memory at first'
	check_ge "$tool" 1 'kB of the tool at first'
	round b
	round c
	kernel=$(($(unreclaimable_kb) - kernel)) tool=$(($(anonymous_kb rows) - tool))
	stop rows
	check_eq "$(awk -F, '$5 ~ "^p/" { n[$5] += $2 } END { for (c in n) named += n[c] >= 2
		print named }' rows)" 6000 'cgroups with their faults'
	check_range "$(csv_sum rows page-faults p)" 12000 12100
	# Keeping 4,000 cgroups would take over 1,000 kB on each side.
	check_le "$kernel" 300 'kB of kernel memory'
	check_le "$tool" 300 'kB of the tool'
	note "4,000 more cgroups left $kernel kB in the kernel and $tool kB in the tool"
}

test_a_session_out_of_memory() {
	reload_module session_mb=1
	cg_make p
	cgperf stat -x, -o rows --audit --per-thread --tree / -e "$(repeated 59 cs),cpu-clock" \
		-e sched:sched_process_exit -- work join p short-threads 800 [ ] 2>warnings
	check_contains "$(cat rows warnings)" parameters/session_mb
	check_contains "$(cat rows)" '[overflow]'
	# Each thread exits once, and so does the process.
	check_eq "$(below_root rows sched:sched_process_exit)" 801 exits
	check_conserved rows
}
