# SPDX-License-Identifier: GPL-2.0
# cgperf delays on several CPUs: a wait is blamed on what ran where the task waited.
# needs: x86_64 icount smp=4 timeout=300

# shellcheck source=selftests/lib/delays.sh
. /selftests/lib/delays.sh

test_only_the_same_cpu_is_blamed() {
	load a cpu 1 spin forever
	load neighbour cpu 1 spin forever
	load elsewhere cpu 2 spin forever
	count_delays sleep 0.3
	check_ge "$(share p/a p/neighbour)" 90
	check_eq "$(pair p/a p/elsewhere)" 0.000
}

# The hog keeps each waiter until that is moved away, so all of the wait ends elsewhere.
test_a_wait_before_a_migration_is_blamed_where_it_was() {
	load a cpu 2 spin forever
	waiter=$!
	load hog cpu 1 fifo 1 spin forever
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	freeze
	waited=$(schedstat p/a 2)
	# shellcheck disable=SC2016 # for the command to expand
	count_delays sh -c 'for mask in 4 2 4 2 4; do taskset -p $mask $0; sleep 0.1; done' $waiter \
		>/dev/null
	waited=$(ms $(($(schedstat p/a 2) - waited)))
	note "$(pair p/a p/hog) ms behind the hog, of $(figure p/a total); schedstat has $waited"
	check_near "$(figure p/a total)" "$waited" 3
	check_ge "$(pair p/a p/hog)" 195 'ms of the two sleeps'
}

# The sleeper is alone on its CPU but for the neighbour, and wakes to find the quota gone.
test_woken_into_a_throttled_cgroup() {
	load pod/hog cpu 2 spin forever
	load pod/a cpu 1 repeat forever [ sleep 15 spin 3 ]
	load c cpu 1 spin forever
	limit p/pod
	count_delays sleep 0.6
	note "$(share p/pod/a '[throttled]')% throttled, $(share p/pod/a p/c)% behind the neighbour"
	check_ge "$(share p/pod/a '[throttled]')" 60
}
