# SPDX-License-Identifier: GPL-2.0
# cgperf delays: its limits, options and output. delays-blame.sh checks who is blamed.
# needs: smp=4 timeout=300

# shellcheck source=selftests/lib/delays.sh
. /selftests/lib/delays.sh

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
	check_le "$(grep -c '^n7,' pairs)" 51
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

has_waited() { [ "$(schedstat p/a 2)" -gt "$1" ]; }

a_second_and_some_wait() {
	before=$(schedstat p/a 2)
	sleep 1
	wait_for has_waited "$before"
}

# The scheduler skips the update of its clock after a wake-up, so it times only the few such waits
# that meet a tick. A whole second can pass without one, and under --icount there are none.
test_a_wait_behind_idle() {
	load a cpu 2 repeat forever [ sleep 2 ]
	count_delays a_second_and_some_wait
	check_ge "$(share p/a '[idle]')" 50
}

test_choosing_cgroups() {
	load pod/a cpu 1 spin forever
	load pod/b cpu 1 spin forever
	weighted_neighbours 1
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
