# SPDX-License-Identifier: GPL-2.0
# Where there is a PMU, cgperf record samples cycles.
# needs: arm64 icount not=debug

# shellcheck source=selftests/lib/profile.sh
. /selftests/lib/profile.sh

test_jobs_that_arrive_later() {
	start rec cgperf record -c 100000
	run_jobs
	stop rec
	check_contains "$(cgperf report)" 'samples of cycles (period 100000)'
	check_jobs
}

test_hits_at_a_frequency_are_events() {
	cg_make a
	start rec cgperf record -e cycles:u -F 5000
	cg_run a hot f 90 g 30
	stop rec
	check_near "$(hits a ';f$')" 90000000 3
	check_near "$(hits a ';g$')" 30000000 3
}
