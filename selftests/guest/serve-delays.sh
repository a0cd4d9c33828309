# SPDX-License-Identifier: GPL-2.0
# The exporter's one session counts waits beside hardware events, and names cgroups beyond its tree.
# needs: arm64 icount not=debug

# shellcheck source=selftests/lib/serve.sh
. /selftests/lib/serve.sh

behind() {
	sample "cgperf_wait_behind_seconds_total{id=\"$1\",behind=\"$2\"}"
}

# compete CGROUP OTHER: each spins for 100 ms on the one CPU, and so waits about as long.
compete() {
	work join "$2" spin 100 join / &
	work join "$1" spin 100 join /
	wait $!
}

test_waits_are_whole_while_events_take_turns() {
	reload_module max_counters=1
	cg_make p/a noisy
	serve --tree p --delays --per-cpu -e cycles,instructions
	compete p/a noisy
	get_page
	check_eq "$(cgperf status | grep -c ^Session)" 1
	check_range "$(ratio instructions /p/a 0)" 0.2 0.8
	check_range "$(sample 'cgperf_runqueue_wait_seconds_sum{id="/p/a"}')" 0.09 0.11
	check_range "$(behind /p/a /noisy)" 0.09 0.11
	check_not grep -e runqueue-wait -e 'id="/noisy"' -e 'id="/"' page
}

test_the_tree_and_its_parent_are_made_again() {
	cg_make p/job noisy
	serve --tree p/job --delays -e page-faults
	compete p/job noisy
	get_page
	rmdir "$CG/p/job" "$CG/p" "$CG/noisy"
	get_page
	cg_make p/job p/late
	sleep 1.5
	compete p/job p/late
	get_page
	check_range "$(behind /p/job /noisy)" 0.09 0.11
	check_range "$(behind /p/job /p/late)" 0.09 0.11
	check_eq "$(cgperf status | grep -c ^Session)" 1
	stop_serving
}
