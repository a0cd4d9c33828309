# SPDX-License-Identifier: GPL-2.0
# Where there is a PMU, cgperf record samples cycles.
# needs: pmu icount perf not=debug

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

test_an_event_that_never_has_a_counter_is_a_failure() {
	start holder perf stat -a -e "{$(raw_events $GENERAL)}:D"
	echo earlier >kept
	for event in $INSN $INSN:D; do
		check_status 1 cgperf record -o kept -e "$event" -c 100000 -- hot f 5 2>err
		check_contains "$(cat err)" "$event never had a counter"
		check_eq "$(cat kept)" earlier
	done
	check cgperf record -e cpu-clock -- hot f 5
	stop holder
	cgperf record -e $INSN:D -c 100000 -- hot f 5 2>free.err
	check_not grep counter free.err
}

test_an_event_that_gets_a_counter_late_is_a_warning() {
	start holder perf stat -a -e "{$(raw_events $GENERAL)}:D"
	start rec cgperf record -e $INSN -c 100000
	work spin 20
	stop holder
	work spin 20
	stop rec
	check_match "$(cat rec.err)" 'had a counter for only [1-9][0-9.]+% of the time'
	check_contains "$(cgperf report)" "samples of $INSN"
}
