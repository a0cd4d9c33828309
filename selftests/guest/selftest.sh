# SPDX-License-Identifier: GPL-2.0
# cgperf selftest on each PMU driver: it passes, adapts to the counters that are
# free, and fails when a count is wrong.
# needs: pmu icount not=debug timeout=240

# passes SUMMARY: the output is in "said".
passes() {
	cgperf selftest >said 2>&1 || fail "status $?: $(cat said)"
	check_eq "$(tail -n 1 said)" "$1" "$(cat said)"
}

group_size() {
	awk '/two groups/ { print $4 }' said
}

test_defaults() {
	passes '7 passed, 0 failed, 0 skipped'
	check_match "$(cat said)" '^CPU: +0, (QEMU|implementer 0x41, part 0xd08)'
	check_contains "$(cat said)" "Kernel:  $(uname -r) "
	check_match "$(cat said)" '^PMU: +(cpu|armv8_)'
	check_match "$(cat said)" "^Module: +$(cat /sys/module/cgperf/version)\$"
	check_match "$(cat said)" '^PASS  two groups .* swapped, on for (100.0|99.9)% and (100.0|99.9)% '
	check_match "$(cat said)" '^PASS  rare event +0 beside [1-9][0-9]+ cpu.cycles, swapped, in [0-9]{3,} '
	check_range "$(awk '/^Read: +[0-9]+ ns$/ { print $2 }' said)" 1 249 'a read'
	check_range "$(awk '/^Swap: / { print $2 }' said)" 1 1999 'a re-point'
	check_range "$(awk -F'[ %]+' '/^Cost: / { print $2 }' said)" 0.01 2 'the share of the CPU'
	note "$(grep -E 'two groups|rare|^(Read|Swap|Cost)' said)"

	# The groups are as large as they can be.
	more=$(seq 21 $((21 + $(group_size))) | sed 's/^/r/' | paste -sd,)
	cgperf stat -x, -o rows -a -e "{$more}" -- work spin 20
	check_eq "$(csv rows r21)" '<not counted>'
}

# Without the registers nothing is re-pointed, whatever swap says.
test_by_timer_and_through_the_driver() {
	reload_module swap=on fast_read=0
	passes '6 passed, 0 failed, 1 skipped'
	check_match "$(cat said)" '^PASS  two groups .* scaled, on for [2-8][0-9]\.[0-9]% '
	check_match "$(cat said)" '^PASS  rare event .* by timer, '
	check_not grep ^Swap said
	check_match "$(cat said)" '^SKIP  fast read +the parameter fast_read is off'
	note "$(grep 'two groups' said)"
}

test_beside_another_session() {
	reload_module max_counters=3
	stat_start rows -a -e r21
	passes '7 passed, 0 failed, 0 skipped'
	check_eq "$(group_size)" 2
}

test_beside_a_session_that_fills_the_pmu() {
	reload_module max_counters=2
	stat_start rows -a -e '{r21,r22}'
	passes '4 passed, 0 failed, 3 skipped'
	check_match "$(cat said)" '^PASS  instructions +[0-9]+ of 100000000, scaled'
	check_match "$(cat said)" '^SKIP  two groups +other users leave no counter free'
}

test_no_counter_is_a_failure() {
	reload_module max_counters=1
	stat_start rows -a -e r21:D
	check_status 1 cgperf selftest >said
	check_match "$(cat said)" '^FAIL  instructions +not counted'
}

# The module takes the parameter when it makes a counter; the tool reads the file.
test_a_fast_read_that_is_not_used_is_a_failure() {
	reload_module fast_read=0
	echo Y >yes
	mount --bind yes /sys/module/cgperf/parameters/fast_read
	cgperf selftest >said || echo "status $?" >>said
	umount /sys/module/cgperf/parameters/fast_read
	check_match "$(cat said)" '^FAIL  fast read +0 of [1-9]'
	check_eq "$(tail -n 2 said | xargs)" '6 passed, 1 failed, 0 skipped status 1'
}

# Another process in each of its cgroups adds work that it does not expect.
test_wrong_counts_are_failures() {
	cgperf selftest >said &
	selftest=$!
	until ls -d "$CG"/cgperf-selftest-* >made 2>&1 && [ "$(wc -l <made)" = 2 ]; do usleep 100; done
	while read -r cgroup; do
		work join "${cgroup##*/}" repeat forever [ faults 200 loop 1000000 ] &
		echo $! >>intruders
	done <made
	wait_for grep -q failed said
	xargs kill <intruders
	check_status 1 wait $selftest
	for name in instructions 'instructions, perf' 'two groups'; do
		check_match "$(cat said)" "^FAIL  $name  "
	done
}
