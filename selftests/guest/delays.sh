# SPDX-License-Identifier: GPL-2.0
# cgperf delays: who is blamed for known waits, and what is put down to cpu.max.
# needs: smp=4 timeout=300

# shellcheck source=selftests/lib/delays.sh
. /selftests/lib/delays.sh

weighted_neighbours() {
	load heavy cpu 1 spin forever
	load light cpu 1 spin forever
	echo 300 >"$CG/p/heavy/cpu.weight"
}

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

many_neighbours() {
	work mkdirs n 200
	count_delays work cpu 1 pingpong "$(seq 0 199 | sed 's/^/n/' | paste -sd,)" 20 >/dev/null
	check_pairs_add_up
}

test_pairs_that_do_not_fit_go_to_other() {
	load a sleep forever
	many_neighbours
	check_ge "$(cut -d, -f1 pairs | sort -u | grep -c '^n')" 200
	check_ge "$(share n7 '[other]')" 20
	check_le "$(grep -c '^n7,' pairs)" 35
	check_silent cat pairs.err
}

test_full_tables_lose_detail_but_no_time() {
	reload_module slot_kb=4
	load a sleep forever
	stat_start rows -x, -a -e runqueue-wait
	many_neighbours
	stop rows
	check_contains "$(cat pairs.err)" slot_kb
	check_near "$(awk -F, '{ ns += $3 } END { printf "%.0f", ns / 1e6 }' pairs)" \
		"$(csv rows runqueue-wait)" 5
}

test_choosing_cgroups() {
	load pod/a cpu 1 spin forever
	load pod/b cpu 1 spin forever
	weighted_neighbours
	echo 0 >"$CG/p/cgroup.freeze"
	cgperf delays -x, --tree p/pod -- sleep 0.5 >pairs
	check_eq "$(cut -d, -f1 pairs | sort -u | xargs)" 'p/pod/a p/pod/b'
	check_eq "$(head -n 1 pairs | cut -d, -f2)" p/heavy
	cgperf delays -x, --cgroup /p/pod/ --top 1 -- sleep 0.5 >pairs
	check_eq "$(grep -v ',\[' pairs | cut -d, -f1,2)" p/pod,p/heavy
	check_pairs_add_up
	cgperf delays --tree p --top 2 -- sleep 0.5 >table
	check_match "$(head -n 1 table)" '^# 4 cgroups waited for a CPU in [0-9.]+ s$'
	check_eq "$(grep -c 's  *p/' table)" 2
	check_match "$(cat table)" '^ +[0-9.]+ m?s +[0-9.]+% +p/heavy$'
	check_error "'p/light' is not in the tree" cgperf delays --tree p/pod --cgroup p/light -- true
	check_error nonesuch cgperf delays --cgroup nonesuch -- true
	check_status 7 cgperf delays -o table -- sh -c 'exit 7'
}

test_intervals_add_up_and_follow_a_removed_cgroup() {
	load a cpu 1 spin forever
	cg_make brief
	freeze
	waited=$(schedstat p/a 2)
	start pairs cgperf delays -x, -I 100 -o intervals
	thaw_for work cpu 1 join brief spin 400
	rmdir "$CG/brief"
	sleep 0.3
	stop pairs
	cut -d, -f2- intervals >pairs
	check_ge "$(cut -d, -f1 intervals | sort -u | wc -l)" 3
	check_ge "$(pair p/a brief)" 300
	check_near "$(awk -F, '$1 == "p/a" { ns += $3 } END { printf "%.0f", ns }' pairs)" \
		$(($(schedstat p/a 2) - waited)) 3
}

test_names_stay_text() {
	odd=$(printf 'a,"b\033')
	cg_make "$odd" '[idle]'
	work cpu 1 join "$odd" spin forever &
	work cpu 1 join '[idle]' spin forever &
	wait_for cg_populated "$odd"
	wait_for cg_populated '[idle]'
	check_contains "$(cgperf delays -x, -- sleep 0.3)" '"a,""b\x1b",/[idle],'
	check_match "$(cgperf delays -j -- sleep 0.3)" \
		'^\{"cgroup" : "a,\\"b\\\\x1b", "behind" : "/\[idle\]", "wait-ns" : [0-9]+, .*\}$'
}
