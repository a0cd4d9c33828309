# SPDX-License-Identifier: GPL-2.0
# More events than counters, on the real drivers.
# The debug kernel is too slow for these shares of time; the stress test swaps there.
# needs: module pmu each-driver icount perf not=debug timeout=400

# shellcheck source=selftests/lib/driver.sh
. /selftests/lib/driver.sh

RATE=1000000
# An event with :k counts guests too, and so needs a register of its own class.
X=instructions GROUP_X='{instructions,instructions:u,instructions:k,r23}'
Y=$INSN GROUP_Y="{$INSN,$INSN:u,r24,r25:k}"
Z=$INSN:uk GROUP_Z="{$INSN:uk,r23:u,r24:u,r26:k}"

# shellcheck source=selftests/lib/scheduling.sh
. /selftests/lib/scheduling.sh

test_two_cgroups_each_fill_the_pmu() {
	use_pmu swap=on fast_read=1
	two_cgroups
	check_ge "$(percent rows "$X" c0)" 99.5
	check_ge "$(percent rows "$Y" c1)" 99.5
	check_true "$X" c0 1
	check_true "$Y" c1 1
}

test_turns_at_the_switch() {
	use_pmu swap=on fast_read=1
	stat_start other -a -e "$GROUP_X,$GROUP_Y,$GROUP_Z"
	check_eq "$(on_cpu WAY)" switch
	stop other
	three_groups spin 500
}

test_idle_siblings_cause_no_turns_at_the_switch() {
	use_pmu fast_read=1
	idle_siblings 100
}

test_only_the_driver_touches_registers_if_asked() {
	use_pmu swap=on fast_read=0
	stat_start rows -a -e "$GROUP_X,$GROUP_Y,$GROUP_Z"
	check_eq "$(on_cpu WAY) $(on_cpu FAST)" 'timer 0'
	stop rows
}

test_auto_swaps_on_this_driver() {
	use_pmu fast_read=1
	cg_make c0 c1
	stat_start rows -x, -a -e "$GROUP_X,{cycles:u,cycles:k,r24,r25}" -G c0,c0,c0,c0,c1,c1,c1,c1
	check_eq "$(on_cpu WAY)" switch
	work fork [ join c0 loop 200000000 ] fork [ join c1 loop 100000000 ] wait
	stop rows
	check_ge "$(percent rows instructions:u c0)" 99.5
	check_ge "$(percent rows cycles:u c1)" 99.5
	check_near "$(csv rows instructions:u c0)" 200000000 1
	check_near "$(csv rows cycles:u c1)" $((100000000 * CPI)) 1
}

test_equal_events_share_a_counter() {
	cg_make a
	stat_start rows -x, -a -e "$GROUP_X,{instructions:u,r24},{r23,r24}" --for-each-cgroup a
	check_eq "$(on_cpu WAY) $(on_cpu WANTED) $(on_cpu ON)" 'fixed 5 5'
	work join a spin 20 join /
	stop rows
	check_eq "$(percent rows instructions:k a)" 100.00
}

# Half of each period is in the kernel. With a fixed period, one group would see one half.
test_a_load_in_step_with_the_turns() {
	use_pmu rotate_us=500 fast_read=1
	cg_make a
	stat_start rows -x, -a -e "{$INSN:u,$(raw_events $((GENERAL - 2)))}" \
		-e "{$INSN:uh,$(raw_events $((GENERAL - 2)) 11)}" --for-each-cgroup a
	stat_start truth -x, -a -e cycles:uD -G a
	work join a alternate 1 1500 join /
	stop truth
	stop rows
	check_eq "$(percent truth cycles:uD a)" 100.00
	truth=$(($(csv truth cycles:uD a) / CPI))
	check_le "$(percent rows $INSN:u a)" 60
	check_near "$(csv rows $INSN:u a)" $truth 5
	check_near "$(csv rows $INSN:uh a)" $truth 5
	note "$(csv rows $INSN:u a) and $(csv rows $INSN:uh a), of $truth"
}

# The tool would clamp them, so this reads the raw times, of up to eight kinds of cycles.
times_are_ordered() {
	echo 2 >/sys/module/cgperf/parameters/max_counters
	cg_make a b
	work repeat forever [ join a spin 1 sleep 30 join b spin 1 ] &
	for seed in 1 2 3; do
		check protocol audit $seed 4 0 0 0 >snapshots
	done
	check_ge "$(grep -c rows snapshots)" 4
	kill $!
}

test_running_never_passes_enabled() {
	for_each_way times_are_ordered
}

one_counter() {
	cg_make a
	echo 1 >/sys/module/cgperf/parameters/max_counters
	stat_start rows -x, -a -e '{cycles,instructions},cs' --for-each-cgroup a
	work join a spin 20 join /
	check_contains "$(cgperf status)" 'needs 2 counters at once, and max_counters allows 1'
	stop rows
	check_eq "$(csv rows cycles a)$(csv rows instructions a)" '<not counted><not counted>'
	check_not grep 'insn per cycle' rows
	check_eq "$(percent rows cs a)" 100.00
}

test_a_group_counts_whole_or_not_at_all() {
	for_each_way one_counter
}

budget() {
	cg_make a
	echo $((GENERAL - 2)) >/sys/module/cgperf/parameters/max_counters
	stat_start rows -x, -a -e "$1" --for-each-cgroup a
	perf stat -x, -o other -a -e $INSN:D,$INSN:uD -- work join a loop 50000000 join /
	check_le "$(on_cpu ROOM)" $((GENERAL - 2))
	stop rows
	check_eq "$(csv other $INSN:uD '' percent)" 100.00
	check_near "$(csv other $INSN:uD)" 50000000 2
	check_range "$(percent rows r21 a)" 25 95
}

test_a_budget_leaves_counters_free() {
	for_each_way budget "{$(raw_events $((GENERAL - 2)))},{$(raw_events $((GENERAL - 2)) 11)}"
	# These would all fit.
	for_each_way budget "$(raw_events $GENERAL)"
}

perf_holds_all() {
	cg_make a
	start other perf stat -x, -o other -a -e "$(raw_events $GENERAL 21 D)"
	stat_start held -x, -a -e $INSN:u,cpu-clock --for-each-cgroup a
	stat_start rows -x, -a -e $INSN:u,cpu-clock --for-each-cgroup a
	work join a loop 100000000 join /
	stop held
	stop other
	work join a loop 100000000 join /
	stop rows
	check_eq "$(csv held $INSN:u a)" '<not counted>'
	check_range "$(percent rows $INSN:u a)" 15 50
	check_near "$(csv rows $INSN:u a)" 200000000 2
	check_eq "$(csv other r21:D '' percent)" 100.00
}

test_counters_that_others_hold_are_not_shown_as_live() {
	for_each_way perf_holds_all
}

# Not scaled: perf may wait for its counter, but only until the command starts.
perf_counts_a_loop() {
	perf stat -x, -o other --no-scale -a -e cycles:u -- work join a loop 100000000 join /
	check_near "$(csv other cycles:u)" $((100000000 * CPI)) 1 "perf's count"
}

test_perf_during_and_after() {
	cg_make a
	for events in instructions,instructions:u "$GROUP_X,$GROUP_Y"; do
		stat_start rows -x, -a -e "$events,cpu-clock" --for-each-cgroup a
		perf_counts_a_loop
		stop rows
		check_true instructions a 1
	done
	perf_counts_a_loop
}

# The CPU is never idle, so the truth is an instruction for each nanosecond.
test_perf_before() {
	cg_make a
	work spin forever &
	perf stat -x, -o other -a -e instructions,cpu-clock -- \
		cgperf stat -x, -o rows -a -e "$GROUP_X,$GROUP_Y,cpu-clock" --for-each-cgroup a -- \
		work join a loop 50000000 join /
	check_near "$(csv other instructions)" "$(csv other cpu-clock '' runtime)" 1 "perf's count"
	check_true instructions a 1
}
