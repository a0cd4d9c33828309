# SPDX-License-Identifier: GPL-2.0
# cgperf beside other users of the PMU, when it has more events than counters.
# needs: module pmu each-driver icount perf not=debug timeout=400

# shellcheck source=selftests/lib/module.sh
. /selftests/lib/module.sh
# shellcheck source=selftests/lib/driver.sh
. /selftests/lib/driver.sh

# One group that wants every general counter, and one that wants a single one.
start_big_and_small() {
	cg_make big small
	stat_start rows -x, -a -e "{$(raw_events $GENERAL)},r1c" -G "$(repeated $GENERAL big),small"
}

# check_perf_kept_counting INSTRUCTIONS: of the work. The tools and the shell add a few.
check_perf_kept_counting() {
	check_eq "$(csv other $INSN:uD '' percent)" 100.00
	check_range "$(csv other $INSN:uD)" "$1" $(($1 + 20000000)) "perf's count"
}

keeps_its_counter() {
	start_big_and_small
	work join big spin 20 join small spin 40 join /
	perf stat -x, -o other -a -e $INSN:uD -- \
		work join small loop 40000000 join big loop 100000000 join small loop 40000000
	check_perf_kept_counting 180000000
	stop rows
	check_ge "$(percent rows r1c small)" 85
}

test_a_running_pinned_event_keeps_its_counter() {
	for_each_way keeps_its_counter
}

second_run() {
	start_big_and_small
	work join small spin 20 join /
	start other perf stat -x, -o other -a -e $INSN:uD
	cgperf stat -o /dev/null -a -e r1d -- work loop 100000000
	work loop 100000000
	stop other
	stop rows
	check_perf_kept_counting 200000000
}

test_a_second_run_takes_no_counter_from_it() {
	for_each_way second_run
}

# grows_again GROUPS: the last needs a counter that perf has at first.
grows_again() {
	cg_make a
	start other perf stat -x, -o other -a -e r1d:D
	stat_start rows -x, -a --for-each-cgroup a \
		-e "$(raw_events $(($1 - 1)) 91),{$INSN:u,$(raw_events $((GENERAL - 1)))}"
	stop other
	work join a loop 200000000 join /
	stop rows
	check_near "$(csv rows $INSN:u a)" 200000000 5 "the large group, of $1"
}

test_a_large_group_counts_once_another_user_has_left() {
	for_each_way grows_again 2
	for_each_way grows_again 16
}

mode_is() {
	[ "$(on_cpu WAY)" = "$1" ]
}

# Every counter is on again, so there is nothing left to move.
test_counters_stop_moving_once_another_user_has_left() {
	use_pmu swap=off
	start other perf stat -x, -o other -a -e r1d:D
	stat_start rows -x, -a -e "$(raw_events $GENERAL)"
	work spin 20
	check mode_is timer
	stop other
	work spin 300
	check mode_is fixed
	stop rows
}

# While the watchdog has its counter, cycles need a general one.
watchdog_is_alive() {
	perf stat -x, -o probe -a -e "{cycles,$(raw_events $GENERAL)}" -- true 2>/dev/null
	[ "$(csv probe cycles)" = '<not counted>' ]
}

restart_watchdog() {
	cg_make a
	check watchdog_is_alive
	stat_start rows -x, -a --for-each-cgroup a -e "{cycles,$(raw_events $GENERAL)}" \
		-e "cycles:u,$(raw_events 8 11)"
	work join a spin forever &
	echo 0 >/proc/sys/kernel/nmi_watchdog
	# Both runs take the counter that it has left.
	cgperf stat -o /dev/null -a -e r1d -- sleep 0.5
	echo 1 >/proc/sys/kernel/nmi_watchdog
	sleep 0.1
	kill $!
	stop rows
	check watchdog_is_alive
	check_ge "$(percent rows r11 a)" 10
}

test_the_nmi_watchdog_survives_a_restart() {
	[ "$DRIVER" != arm ] || skip 'this kernel has no NMI watchdog'
	for_each_way restart_watchdog
	echo 0 >/proc/sys/kernel/nmi_watchdog
	check_not watchdog_is_alive
	echo 1 >/proc/sys/kernel/nmi_watchdog
}

# The spinner keeps the CPU from idling, so there is an instruction in each nanosecond.
test_a_pinned_event_sees_all_of_a_pingpong() {
	use_pmu fast_read=1
	cg_make a b
	work spin forever &
	stat_start rows -x, -a -e "{$(raw_events 4 11)},{$(raw_events 4 21)}" -G a,a,a,a,b,b,b,b
	perf stat -x, -o other -a -e instructions:D,cpu-clock -- work pingpong a,b 10000 >/dev/null
	stop rows
	check_eq "$(percent rows r11 a) $(percent rows r21 b)" '100.00 100.00'
	check_near "$(csv other instructions:D)" "$(csv other cpu-clock '' runtime)" 1
}

# worker_wakeups: how often the thread that moves counters by timer runs, during 300 ms of work.
worker_wakeups() {
	stat_start rows -x, -a -e "$(raw_events 12)" --for-each-cgroup a
	status=$(grep -lsx cgperf/0 /proc/[0-9]*/comm | sed s/comm$/status/)
	before=$(awk '/^voluntary/ { print $2 }' "$status")
	work join a spin 300 join /
	echo $(($(awk '/^voluntary/ { print $2 }' "$status") - before))
	stop rows
}

# Each of those preempts the task, and the manual says so.
test_turns_at_the_switch_add_no_switches() {
	use_pmu fast_read=1
	cg_make a
	check_eq "$(worker_wakeups)" 0
	use_pmu swap=off
	check_ge "$(worker_wakeups)" 50
}

pingpong_cost() {
	cgperf stat -o /dev/null -e cycles,instructions --tree empty "$@" -- work pingpong a,a 5000 |
		awk '{ print int($1 / $2) }'
}

# A switch costs 2,700 or so, or 62 more while a softirq waits. Counting it would add 250.
test_per_thread_costs_other_cgroups_nothing() {
	cg_make a empty
	check_near "$(pingpong_cost --per-thread)" "$(pingpong_cost)" 4
}
