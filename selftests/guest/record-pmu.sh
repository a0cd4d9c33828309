# SPDX-License-Identifier: GPL-2.0
# Where there is a PMU, cgperf record samples cycles.
# needs: pmu icount not=debug

# shellcheck source=selftests/lib/profile.sh
. /selftests/lib/profile.sh
# shellcheck source=selftests/lib/driver.sh
. /selftests/lib/driver.sh

test_jobs_that_arrive_later() {
	start rec cgperf record -c $((100000 * CPI))
	run_jobs
	stop rec
	check_contains "$(cgperf report)" "samples of cycles (period $((100000 * CPI)))"
	check_jobs
}

test_hits_at_a_frequency_are_events() {
	cg_make a
	start rec cgperf record -e cycles:u -F 5000
	cg_run a hot f 90 g 30
	stop rec
	check_near "$(hits a ';f$')" $((90000000 * CPI)) 3
	check_near "$(hits a ';g$')" $((30000000 * CPI)) 3
}

test_an_event_without_a_counter_is_stated() {
	stat_start rows -a -e "{$(raw_events $GENERAL)}:D"
	cgperf record -e $INSN -c 100000 -- hot f 5 2>shared.err
	cgperf record -e $INSN:D -c 100000 -- hot f 5 2>pinned.err
	stop rows
	check_contains "$(cat shared.err)" 'had a counter for only 0.0% of the time'
	check_contains "$(cat pinned.err)" 'is pinned, and found no counter'
	cgperf record -e $INSN:D -c 100000 -- hot f 5 2>free.err
	check_not grep counter free.err
}
