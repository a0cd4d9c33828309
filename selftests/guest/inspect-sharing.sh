# SPDX-License-Identifier: GPL-2.0
# What the tool says of its costs and of the PMU's other users, and which of its events come first.
# needs: pmu icount perf not=debug timeout=300

# shellcheck source=selftests/lib/module.sh
. /selftests/lib/module.sh
# shellcheck source=selftests/lib/serve.sh
. /selftests/lib/serve.sh
# shellcheck source=selftests/lib/driver.sh
. /selftests/lib/driver.sh

test_status_and_stat_name_the_sharing() {
	cg_make a
	start holder perf stat -a -e "{$(raw_events $((GENERAL - 1)) 31)}:D"
	stat_start rows -a -e 'r21,r22,{r23,r24},cs' --for-each-cgroup a
	cg_run a sh -c 'work spin 60; cgperf status' >report
	check_range "$(on_cpu OTHERS)" $((GENERAL - 1)) $GENERAL
	stop rows
	check_contains "$(grep -A1 ' r21$' report)" '^ shares the PMU: other users hold'
	check_match "$(tail -n 1 report)" '100.00% .* context-switches$'
	check_contains "$(cat rows.err)" 'this run shares the PMU: other users hold'
}

test_status_names_a_user_who_has_left() {
	cg_make a
	stat_start rows -a -e "$(raw_events $GENERAL)" --for-each-cgroup a
	perf stat -o other -e "$(raw_events 4 31)" -- work join a spin 60
	work spin 500
	cgperf status >report
	check_contains "$(cat report)" '^ has shared the PMU: counters went to other users'
	check_not grep 'takes turns' report
}

test_status_and_serve_agree_on_the_costs() {
	cg_make job
	serve --tree job -e instructions
	work cpu 0 join job repeat 1000 [ sleep 1 ] join /
	get_page
	read_ns=$(on_cpu READ)
	check_near "$(sample cgperf_pmu_read_seconds | awk '{ print $1 * 1e9 }')" "${read_ns%ns}" 0.1
	check_range "$(on_cpu OVERHEAD | tr -d %)" 0.001 1
	spent=$(sample cgperf_overhead_seconds_total)
	check_range "$spent" 0.00001 0.01
	note "a read takes $read_ns, and counting has taken $spent s"

	# A tree that is made again gets a new session, whose own total starts at 0.
	rmdir "$CG/job"
	get_page
	work mkdir job sleep 1500
	get_page
	check_match "$(cgperf status)" '^ +-  job '
	check_ge "$(sample cgperf_overhead_seconds_total)" "$spent"
}

# serve_defaults: a page in which the cgroup "a" has run for many turns.
serve_defaults() {
	cg_make a
	serve
	work join a loop 300000000 join /
	get_page
	stop_serving
	check_eq "$(ratio cycles /a) $(ratio instructions /a)" '1 1' 'the coverage of IPC'
	check_near "$(total instructions /a)" 300000000 2
}

test_ipc_comes_first_in_serve() {
	serve_defaults
	if [ "$DRIVER" = arm ]; then
		check_silent total cache-misses /a
		return
	fi
	note "cache $(ratio cache-misses /a), branches $(ratio branch-misses /a)"
	# Each of the three groups leads a third of the turns. The next in order fills up IPC's.
	check_near "$(ratio cache-misses /a)" 0.667 10
	check_near "$(ratio branch-misses /a)" 0.333 20
	check_near "$(echo "$(ratio cache-misses /a) $(ratio branch-misses /a)" |
		awk '{ print $1 + $2 }')" 1 1 'the two together'
	check_near "$(total cache-misses /a)" "$(($(total cache-references /a) * 6 / 100))" 1
}

test_two_counters_are_for_ipc() {
	reload_module max_counters=2
	serve_defaults
	[ "$DRIVER" != arm ] || return 0
	check_eq "$(ratio cache-misses /a) $(ratio branch-misses /a)" '0 0'

	work join a repeat forever [ spin 1 sleep 9 ] &
	cgperf top --tree a -I 300 --interval-count 1 >plain
	check_eq "$(awk '$NF == "a" { print $2, $3, $4 }' plain)" '0.50 ? ?'
}

test_ipc_does_not_outrank_other_sessions() {
	reload_module max_counters=2
	cg_make a
	serve
	cgperf stat -x, -o rows -a -e '{r21,r22}' --for-each-cgroup a -- work join a spin 200
	check_ge "$(percent rows r21 a)" 15
}
