# SPDX-License-Identifier: GPL-2.0
# On several CPUs, record --behind and --off-cpu follow the tasks that wait.
# needs: module slow smp=3 timeout=300

# shellcheck source=selftests/lib/off-cpu.sh
. /selftests/lib/off-cpu.sh

# spinner CGROUP WORK...: it spins once this returns.
spinner() {
	keep_to_cpu 0
	cg_make "$1"
	work join "$@" print up spin forever >"$1.up" &
	wait_for test -s "$1.up"
}

test_only_a_hog_on_the_victims_cpu_is_in_the_way() {
	spinner victim cpu 1
	victim=$!
	spinner near cpu 1
	spinner far cpu 2
	cgperf record -e cpu-clock -F 500 --behind victim -- sleep 1
	check_ge "$(hits near)" 20
	check_error "no samples in cgroup 'far'" folded far

	# A real-time hog leaves it no turn in which to be seen, so it must be followed as it moves.
	spinner urgent cpu 2 fifo 1
	start rec cgperf record -e cpu-clock -F 500 --behind victim
	taskset -p 4 $victim >/dev/null
	spinner late cpu 1
	sleep 1
	stop rec
	check_ge "$(hits urgent)" 40
	check_error "no samples in cgroup 'late'" folded late
}

# The kernel leaves others 5% of a CPU that has a real-time hog.
test_a_task_that_is_starved_from_before_the_start_counts() {
	spinner victim cpu 1
	spinner near cpu 1 fifo 1
	cgperf record -e cpu-clock -F 500 --behind victim --off-cpu -- sleep 1
	check_ge "$(hits near)" 40
	check_ge "$(percent_of "$(absent victim '\[CPU wait\]$')" "$(duration_ms)")" 80
	check_le "$(percent_of "$(absent near 2>/dev/null)" "$(duration_ms)")" 20
}

is_sampled() {
	awk -v cpu="$1" '$1 == "cpu:" { at = $2 } at == cpu && /perf_swevent_hrtimer/ { found = 1 }
		END { exit !found }' /proc/timer_list
}

test_a_cpu_that_comes_back_is_watched_again() {
	spinner victim cpu 1
	victim=$!
	start rec cgperf record -e cpu-clock -F 500 --behind victim --off-cpu --tree /
	echo 0 >/sys/devices/system/cpu/cpu1/online
	echo 1 >/sys/devices/system/cpu/cpu1/online
	taskset -p 2 $victim >/dev/null
	spinner near cpu 1
	wait_for is_sampled 1
	sleep 3
	stop rec
	check_ge "$(hits near)" 20
	check_ge "$(absent victim '\[CPU wait\]$')" 500
}
