# SPDX-License-Identifier: GPL-2.0
# cgperf record --behind follows victims that are throttled, large or restarted.
# needs: module slow icount not=debug timeout=300

# shellcheck source=selftests/lib/off-cpu.sh
. /selftests/lib/off-cpu.sh

test_each_waiter_counts_and_a_throttle_does_not() {
	load hog spin forever
	load victim/inner threads 3 [ spin forever ]
	limit p/victim
	behind p/victim thaw_for sleep 0.4
	note "the hog has $(in_the_way p/hog) ms; delays has $(pair p/victim/inner p/hog) ms," \
		"and $(pair p/victim/inner '[throttled]') ms of throttle"
	check_ge "$(pair p/victim/inner '[throttled]')" 400
	check_near "$(in_the_way p/hog)" "$(pair p/victim/inner p/hog)" 10
}

# The module looks at only some of so many in each sample.
test_hundreds_of_waiters_count_in_full() {
	load hog spin forever
	load victim threads 200 [ spin forever ]
	thaw_for wait_for awk 'END { exit NR <= 200 }' "$CG/p/victim/cgroup.threads"
	behind p/victim thaw_for sleep 0.1
	check_near "$(in_the_way p/hog)" "$(pair p/victim p/hog)" 10
}

test_a_victim_that_is_made_again_is_followed() {
	cg_make noisy victim
	start rec cgperf record -e cpu-clock -F 2000 --behind victim
	rmdir "$CG/victim"
	cg_make victim
	sleep 0.1
	jostle 4
	stop rec
	check_near "$(in_the_way noisy)" 20 15
}

test_it_needs_the_module_and_holds_it() {
	cg_make victim
	start rec cgperf record --behind victim
	check_not rmmod cgperf 2>/dev/null
	stop rec
	check_error "no cgroup 'nobody'" cgperf record --behind nobody -- true
	wait_for unload cgperf
	check_error 'modprobe cgperf' cgperf record --behind victim -- true
}
