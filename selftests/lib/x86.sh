# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# Cases for every model of the x86 PMU. Its instructions are exact, and every other
# event is a known multiple of them: see rate() in vm/qemu/pmu_helper.c.

# shellcheck source=selftests/lib/module.sh
. /selftests/lib/module.sh
# shellcheck source=selftests/lib/driver.sh
. /selftests/lib/driver.sh

test_stock_perf_vouches_for_the_pmu() {
	check_match "$(dmesg)" 'Performance Events: .*(Intel|AMD) PMU driver'
	check_eq "$(cat /proc/sys/kernel/nmi_watchdog)" 1 'the NMI watchdog'
	perf stat -x, -o rows -e instructions:u,cycles:u,r11:u -- work loop 100000000
	check_near "$(csv rows instructions:u)" 100000000 0.5
	check_eq "$(csv rows cycles:u)" $((2 * $(csv rows instructions:u)))
	check_eq "$(csv rows r11:u)" $((0x11 * $(csv rows instructions:u)))
}

test_a_loop_is_counted_from_the_registers() {
	cg_make a
	stat_start rows -x, -a -e instructions:u,r11:u -G a,a
	check_eq "$(on_cpu WAY) $(on_cpu FAST)" 'fixed 2'
	work join a loop 100000000 join /
	stop rows
	check_near "$(csv rows instructions:u a)" 100000000 0.1
	check_eq "$(csv rows r11:u a)" $((0x11 * $(csv rows instructions:u a)))
	note "$(csv rows instructions:u a) instructions"
}

# Haswell's erratum may leave a thread only two counters, and its events cannot be re-pointed.
test_two_cgroups_each_fill_the_pmu() {
	size=$GENERAL
	! grep -q '^model.*: 63$' /proc/cpuinfo || size=1
	# Without icount, the emulator may be as slow as a trap.
	reload_module swap=on
	cg_make a b
	cgperf stat -x, -o rows -a -e "{$(raw_events $size 11 u)},{$(raw_events $size 91 u)}" \
		-G "$(repeated $size a),$(repeated $size b)" -- \
		work cpu 0 fork [ join a loop 100000000 ] fork [ join b loop 50000000 ] wait
	check_eq "$(percent rows r11:u a) $(percent rows r91:u b)" '100.00 100.00'
	check_near "$(csv rows "r1$size:u" a)" $((0x1$size * 100000000)) 0.1
	check_near "$(csv rows "r9$size:u" b)" $((0x9$size * 50000000)) 0.1
}

# check_game INSTRUCTIONS ROUNDS: with so many in each slice.
check_game() {
	cgperf stat -x, -o rows -a -e instructions:u,rf0:u --for-each-cgroup a,b -- \
		work cpu 0 each-turn [ loop "$1" ] pingpong a,b "$2" >/dev/null
	for cgroup in a b; do
		check_ge "$(csv rows rf0:u $cgroup)" $((4 << 31))
		check_eq "$(csv rows rf0:u $cgroup)" $((0xf0 * $(csv rows instructions:u $cgroup)))
	done
}

# After a reload in the long slices, the bare register seems to have gained a little.
test_counts_are_exact_across_reloads_in_short_and_long_slices() {
	cg_make a b
	check_game 20000 2000
	check_game 10000000 5
}

# rfe passes 2^48 every 281 million instructions. Without full-width writes, Intel's
# driver has a counter overflow at each 2^31, which rf0 reaches every 9 million.
test_counts_are_exact_across_wraps() {
	cg_make a b
	cgperf stat -x, -o rows -a -e instructions:u,rf0:u --for-each-cgroup a,b -- \
		work cpu 0 fork [ join a loop 200000000 ] fork [ join b loop 100000000 ] wait
	for cgroup in a b; do
		check_eq "$(csv rows rf0:u $cgroup)" $((0xf0 * $(csv rows instructions:u $cgroup)))
	done
	! grep -q '^model.*: 250$' /proc/cpuinfo || return 0
	cgperf stat -x, -o rows -a -e instructions:u,rfe:u --for-each-cgroup a,b -- \
		work cpu 0 fork [ join a loop 600000000 ] fork [ join b loop 300000000 ] wait
	for cgroup in a b; do
		check_eq "$(csv rows rfe:u $cgroup)" $((1000000 * $(csv rows instructions:u $cgroup)))
	done
	check_ge "$(csv rows rfe:u a)" $((2 << 48))
}
