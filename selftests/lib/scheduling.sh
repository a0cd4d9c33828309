# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# Scheduling cases, for any PMU. The test file gives three groups that each fill the
# PMU: $GROUP_X, $GROUP_Y and $GROUP_Z. Their first events, $X, $Y and $Z, count $RATE
# a millisecond.

# shellcheck source=selftests/lib/module.sh
. /selftests/lib/module.sh

# check_true EVENT CGROUP PERCENT: the scaled count is what the cgroup's time gives.
check_true() {
	check_near "$(csv rows "$1" "$2")" \
		"$(awk -v ms="$(csv rows cpu-clock "$2")" -v rate="$RATE" \
			'BEGIN { printf "%.0f", ms * rate }')" "$3" "$1 in $2"
}

two_cgroups() {
	cg_make c0 c1
	cgperf stat -x, -o rows -a -e "$GROUP_X,cpu-clock,$GROUP_Y,cpu-clock" \
		-G "$(repeated 5 c0),$(repeated 5 c1)" -- \
		work fork [ join c0 spin 200 ] fork [ join c1 spin 200 ] wait
	note "coverage $(percent rows "$X" c0)% and $(percent rows "$Y" c1)%"
}

test_two_cgroups_share_by_timer() {
	use_pmu swap=off
	two_cgroups
	check_range "$(percent rows "$X" c0)" 40 99.99
	check_range "$(percent rows "$Y" c1)" 40 99.99
	check_true "$X" c0 2
}

# three_groups WORK...
three_groups() {
	cg_make a
	cgperf stat -x, -o rows -a -e "$GROUP_X,$GROUP_Y,$GROUP_Z,cpu-clock" --for-each-cgroup a -- \
		work join a "$@" join /
	for event in "$X" "$Y" "$Z"; do
		check_range "$(percent rows "$event" a)" 28 39 "coverage of $event"
		check_true "$event" a 2
		shares="${shares-} $(percent rows "$event" a)%"
	done
	check_eq "$(percent rows cpu-clock a)" 100.00
	note "coverage$shares"
}

# The load is real-time, to show that it cannot keep the worker from its turns.
test_turns_by_timer() {
	use_pmu swap=off
	three_groups fifo 1 spin 500
}

pinned_first() {
	cg_make a
	cgperf stat -x, -o rows -a -e "$GROUP_X,$GROUP_Y:D,$GROUP_Z:D" --for-each-cgroup a -- \
		work join a spin 50 join / 2>/dev/null
	# By timer, whatever was on counts until the worker has run.
	check_le "$(percent rows "$X" a)" 2
	check_ge "$(percent rows "$Y" a)" 98
	check_le "$(percent rows "$Z" a)" 2
}

test_pinned_groups_come_first_and_oldest_first() {
	for_each_way pinned_first
}

pinned_again() {
	cg_make a
	stat_start older -x, -a -e "$GROUP_X:D" --for-each-cgroup a
	stat_start rows -x, -a -e "$GROUP_Y:D" --for-each-cgroup a
	work join a spin 40 join /
	check_contains "$(cgperf status)" 'it is tried again'
	stop older
	work join a spin 40 join /
	stop rows
	check_range "$(percent rows "$Y" a)" 40 60
}

test_a_pinned_group_is_tried_again() {
	for_each_way pinned_again
}

idle_is_not_woken() {
	before=$(interrupts 'arch_timer|Local timer' 0)
	work sleep 10000
	alone=$(($(interrupts 'arch_timer|Local timer' 0) - before))
	stat_start rows -x, -a -e "$GROUP_X,$GROUP_Y"
	before=$(interrupts 'arch_timer|Local timer' 0)
	work sleep 10000
	# A turn every 4 ms would be 2,500.
	check_le $(($(interrupts 'arch_timer|Local timer' 0) - before)) $((alone + 250)) 'timers'
	stop rows
}

test_an_idle_cpu_takes_few_turns() {
	for_each_way idle_is_not_woken
}

idle_siblings() {
	work mkdirs s 500
	stat_start idle -x, -a -e "$GROUP_X" --for-each-cgroup '^s[1-9]'
	stat_start rows -x, -a -e "$GROUP_Y" --for-each-cgroup s0
	work join s0 spin 10 join /
	stat_start later -x, -a -e "$GROUP_Y" --for-each-cgroup s0
	work join s0 spin 100 join /
	stop later
	stop rows
	stop idle
	check_ge "$(percent later "$Y" s0)" "$1"
	check_eq "$(csv idle "$X" s499)" 0
	work rmdirs s 500
}

# A session's start may leave other counters on, and one turn puts that right.
test_idle_siblings_cause_no_turns_by_timer() {
	use_pmu swap=off
	idle_siblings 99
}

short_lived() {
	cg_make p
	cgperf stat -x, -o rows --tree p -e "$GROUP_X,$GROUP_Y,$GROUP_Z" -- \
		work mkdir p/new join p/new spin 1 join / 2>/dev/null
	check_contains "$(grep ',p/new,' rows)" '<not counted>'
	check_not grep -iE 'nan|inf' rows
	work rmdir p/new
}

test_groups_that_had_no_turn_say_so() {
	for_each_way short_lived
}
