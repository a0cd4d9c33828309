# SPDX-License-Identifier: GPL-2.0
# Linux's Intel and AMD drivers, with the NMI watchdog on.
# needs: module x86_64 pmu each-driver smp=2 perf timeout=400

# shellcheck source=selftests/lib/x86.sh
. /selftests/lib/x86.sh

# check_ratio WHOLE PART VALUE: the metric beside PART, from both tools.
check_ratio() {
	for tool in perf cgperf; do
		$tool stat -x, -o $tool -a -e "$1,$2" -G a,a -- work join a loop 10000000 join /
		check_eq "$(csv $tool "$2" a metric)" "$3" "$tool's ratio of $2 to $1"
	done
}

test_ratios_are_the_known_rates_and_perfs() {
	prepare_perf
	cg_make a
	check_ratio cycles:u instructions:u 0.50
	check_ratio branches:u branch-misses:u 3.50
	check_ratio cache-references:u cache-misses:u 6.00
}

# metric NAME: its value for a loop.
metric() {
	cgperf stat -x, -o rows -a -M "$1" --metric-only --for-each-cgroup a -- \
		work join a loop 10000000 join /
	awk -F, 'NF > 2 && $(NF - 2) == "a" { print $(NF - 1) }' rows
}

# check_cache CACHE METRIC PERCENT: its miss rate, as derived and as a built-in metric.
check_cache() {
	cgperf stat -x, -o rows -a -e "$1-loads:u,$1-load-misses:u" -G a,a -- \
		work join a loop 1000000 join /
	check_eq "$(csv rows "$1-load-misses:u" a metric)" "$3" "the miss rate of $1"
	check_near "$(metric "$2")" "$3" 2 "$2"
}

# A cache's miss rate is the ratio of the event numbers to which the driver maps the two.
test_built_in_ratios() {
	cg_make a
	check_near "$(metric insn_per_cycle)" 0.5 1
	check_near "$(metric branch_miss_rate)" 3.5 1
	if [ "$DRIVER" = intel ]; then
		check_cache L1-dcache l1d_miss_rate 38.94
		check_cache LLC llc_miss_rate 100.00
		check_cache dTLB dtlb_miss_rate 3.85
		check_cache iTLB itlb_miss_rate 100.00
		return
	fi
	check_cache L1-dcache l1d_miss_rate 150.00
	check_cache L1-icache l1i_miss_rate 100.78
	check_cache dTLB dtlb_miss_rate 100.00
	check_cache iTLB itlb_miss_rate 100.76

	# Kernels differ in which event this is.
	perf stat -x, -o perf -e instructions:u,stalled-cycles-frontend:u -- work loop 1000000
	stalls=$(($(csv perf stalled-cycles-frontend:u) / $(csv perf instructions:u)))
	check_near "$(metric stalled_cycles_per_instruction)" "$stalls" 1
	check_near "$(metric frontend_cycles_idle)" "$((stalls / 2))" 2
}

# Its samples come as NMIs, in the middle of reads, and each start moves our counters.
test_beside_a_fast_perf_record() {
	cg_make a b
	stat_start rows -x, -a -e instructions:u,r11:u --for-each-cgroup a,b
	before=$(interrupts NMI: 0)
	perf record -q -o /dev/null -C 0 -e r12 -c 360007 -- work cpu 0 pingpong a,b 5000 \
		join a loop 50000000 join / >/dev/null
	stop rows
	check_ge $(($(interrupts NMI: 0) - before)) 200 NMIs
	for cgroup in a b; do
		check_eq "$(percent rows r11:u $cgroup)" 100.00
		check_eq "$(csv rows r11:u $cgroup)" $((0x11 * $(csv rows instructions:u $cgroup)))
	done
	check_near $(($(csv rows instructions:u a) - $(csv rows instructions:u b))) 50000000 0.1
	note "$(($(interrupts NMI: 0) - before)) NMIs"
}

# exact_across COMMAND...: with events that fit, and with groups that are swapped.
exact_across() {
	# Without icount, the emulator may be as slow as a trap.
	reload_module swap=on
	cg_make a b
	for size in 2 "$GENERAL"; do
		stat_start rows -x, -a -e "{$(raw_events "$size" 11 u)},{$(raw_events "$size" 21 u)}" \
			-G "$(repeated "$size" a),$(repeated "$size" b)"
		work cpu 1 join a loop 10000000 join b loop 10000000 join /
		"$@"
		work sleep 500 cpu 0 join a loop 10000000 join / \
			cpu 1 join a loop 10000000 join b loop 10000000 join /
		stop rows
		check_eq "$(percent rows r11:u a) $(percent rows r21:u b)" '100.00 100.00'
		check_near "$(csv rows r11:u a)" $((0x11 * 30000000)) 0.1
		check_near "$(csv rows r22:u b)" $((0x22 * 20000000)) 0.1
	done
}

replug() {
	echo 0 >/sys/devices/system/cpu/cpu1/online
	echo 1 >/sys/devices/system/cpu/cpu1/online
}

test_across_hotplug() {
	exact_across replug
}

# With a threshold of a second, a live watchdog takes an NMI every half second of busy time.
test_the_watchdog_lives_on_a_cpu_that_comes_back() {
	echo 1 >/proc/sys/kernel/watchdog_thresh
	stat_start rows -a -e "cycles:u,$(raw_events 8)"
	replug
	before=$(interrupts NMI: 1)
	work cpu 1 loop 1500000000
	echo 10 >/proc/sys/kernel/watchdog_thresh
	check_ge $(($(interrupts NMI: 1) - before)) 1 NMIs
	stop rows
}

test_across_suspend() {
	exact_across suspend_and_resume
}
