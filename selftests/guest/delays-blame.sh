# SPDX-License-Identifier: GPL-2.0
# cgperf delays: who is blamed for known waits, and what is put down to cpu.max.
# These shares are of real time, so they need a host that is not overloaded.
# needs: smp=4 timeout=300 slow

# shellcheck source=selftests/lib/delays.sh
. /selftests/lib/delays.sh

test_neighbours_are_blamed_by_their_weights() {
	load a cpu 1 spin forever
	weighted_neighbours
	load elsewhere cpu 2 spin forever
	freeze
	waited=$(schedstat p/a 2) waits=$(schedstat p/a 3)
	count_delays sleep 3
	check_range "$(share p/a p/heavy)" 69 81
	check_range "$(share p/a p/light)" 19 31
	check_eq "$(pair p/a p/elsewhere) $(pair p/a '[throttled]')" '0.000 0.000'
	check_near "$(figure p/a total)" "$(ms $(($(schedstat p/a 2) - waited)))" 3
	check_near "$(figure p/a waits)" $(($(schedstat p/a 3) - waits)) 3
	check_pairs_add_up
	note "$(share p/a p/heavy)% and $(share p/a p/light)%"
}

test_a_cgroup_waits_behind_itself_and_behind_idle() {
	load a cpu 1 threads 2 [ spin forever ]
	load b cpu 2 repeat forever [ sleep 2 ]
	count_delays sleep 1
	check_ge "$(share p/a p/a)" 85
	check_ge "$(share p/b '[idle]')" 50
}

# The hog keeps each waiter until that is moved away, so all of the wait ends elsewhere.
test_a_wait_before_a_migration_is_blamed_where_it_was() {
	load a cpu 2 spin forever
	waiter=$!
	load hog cpu 1 fifo 1 spin forever
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	start pairs cgperf delays -x, -o pairs
	keep_to_cpu 0
	echo 0 >"$CG/p/cgroup.freeze"
	for mask in 2 4 2 4 2 4; do
		taskset -p $mask $waiter >/dev/null
		sleep 0.$((mask == 2 ? 2 : 1))
	done
	freeze
	stop pairs
	echo 950000 >/proc/sys/kernel/sched_rt_runtime_us
	check_ge "$(figure p/a total)" 500
	check_ge "$(share p/a p/hog)" 80
}

# limit CGROUP: to a fifth of a CPU.
limit() {
	echo '20000 100000' >"$CG/$1/cpu.max"
}

# check_throttled WAITER LIMITED
check_throttled() {
	check_near "$(pair "$1" '[throttled]')" "$(throttled_ms "$2")" 10
	check_pairs_add_up
	note "$(pair "$1" '[throttled]') ms, of $(throttled_ms "$2")"
}

test_throttled_alone() {
	load a cpu 1 spin forever
	limit p/a
	count_delays sleep 2
	check_throttled p/a p/a
	check_le "$(share p/a '[idle]')" 5
}

test_throttled_beside_busy_neighbours() {
	load a cpu 1 spin forever
	load b cpu 1 spin forever
	load c cpu 1 spin forever
	limit p/a
	count_delays sleep 3
	check_throttled p/a p/a
	check_ge "$(share p/a p/b)" 10
	check_eq "$(pair p/b '[throttled]')" 0.000
}

# Whichever of the two uses up the quota, the other is held back too.
test_throttled_by_an_ancestor() {
	load pod/a cpu 1 spin forever
	load pod/b cpu 1 spin forever
	load c cpu 1 spin forever
	limit p/pod
	count_delays sleep 2
	check_throttled p/pod/a p/pod
	check_throttled p/pod/b p/pod
}

# The sleeper is alone on its CPU but for the neighbour, and wakes to find the quota gone.
test_woken_into_a_throttled_cgroup() {
	load pod/hog cpu 2 spin forever
	load pod/a cpu 1 repeat forever [ sleep 30 spin 6 ]
	load c cpu 1 spin forever
	limit p/pod
	count_delays sleep 2
	check_ge "$(share p/pod/a '[throttled]')" 60
	note "$(share p/pod/a '[throttled]')% throttled, $(share p/pod/a p/c)% behind the neighbour"
}

# Fails if p/a ran meanwhile, as it may when a period of cpu.max ends.
count_within_a_throttle() {
	echo '1000 1000000' >"$CG/p/a/cpu.max"
	echo 0 >"$CG/p/cgroup.freeze"
	sleep 0.2
	ran=$(schedstat p/a 1)
	start pairs cgperf delays -x, -o pairs --cgroup p/a
	sleep 0.3
	ran=$(($(schedstat p/a 1) - ran))
	echo max >"$CG/p/a/cpu.max"
	freeze
	stop pairs
	[ "$ran" = 0 ]
}

# The throttle that was under way at the start was not seen to begin.
test_what_cannot_be_told_apart_is_blamed_on_nobody() {
	load a cpu 1 spin forever
	load b cpu 1 spin forever
	tries=0
	until count_within_a_throttle; do
		[ $((tries += 1)) -lt 10 ] || skip 'this guest is too slow to start a run within one throttle'
	done
	check_ge "$(figure p/a unsure)" 200
	check_ge "$(pair p/a '[other]')" "$(figure p/a unsure)"
}

# Each time that the real-time task wakes, the spinner waits for as long as that runs.
test_median_and_99th_percentile() {
	load a cpu 1 spin forever
	load hog cpu 1 fifo 1 repeat forever [ repeat 9 [ spin 10 sleep 3 ] spin 100 sleep 3 ]
	count_delays sleep 2
	check_range "$(figure p/a median)" 8 20
	check_range "$(figure p/a p99)" 85 400
}
