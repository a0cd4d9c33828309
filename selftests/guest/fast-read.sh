# SPDX-License-Identifier: GPL-2.0
# Reading the registers gives what the driver gives.
# needs: module arm64 also=6.12 icount perf not=debug

# shellcheck source=selftests/lib/module.sh
. /selftests/lib/module.sh

# cycles and r11 are the same event in two counters. Those are 32 bits wide and
# count nanoseconds, so each wraps every 4.3 seconds, and sleep takes no real time.
test_across_wraps_beside_perf() {
	reload_module fast_read=1
	stat_start fast -x, -I 700 -a -e cycles,r11:uk
	echo 0 >/sys/module/cgperf/parameters/fast_read
	stat_start both -x, -I 700 -a -e cycles,r11:uk,r11
	check_eq "$(on_cpu WANTED) $(on_cpu FAST)" '3 2'
	for _ in 1 2 3 4 5; do
		perf stat -x, -o other -a -e cycles:D,instructions -- work sleep 45000
		work sleep 45000
	done
	stop both
	stop fast

	check_ge "$(csv_sum both r11)" $((100 << 32))
	worst=$(awk -F, '$4 == "cycles" { a = $2 } $4 == "r11:uk" { b = $2 } $4 == "r11" {
		for (i = 0; i < 2; i++) { d = (i ? a : b) - $2; if (d < 0) d = -d; if (d > worst) worst = d }
	} END { print worst + 0 }' both)
	# They are read, and reprogrammed for perf, some instructions apart.
	check_le "$worst" 20000 'the largest difference in an interval'
	note "$(($(csv_sum both r11) >> 32)) wraps; no interval differs by more than $worst"
}

# A switch follows the bare registers. The driver reloads them after 2.15 seconds, in mid-game.
test_a_reload_between_two_switches() {
	cg_make a b
	cgperf stat -x, -o rows -a --for-each-cgroup a,b -e cycles,r11:uk,cpu-clock -- \
		work sleep 2000 pingpong a,b 35000 >/dev/null
	for cgroup in a b; do
		for event in cycles r11:uk; do
			check_near "$(csv rows $event $cgroup)" "$(csv rows cpu-clock $cgroup runtime)" 0.5
		done
	done
}
