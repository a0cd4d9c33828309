# SPDX-License-Identifier: GPL-2.0
# Users of the PMU who come after cgperf get their share. neighbours-all.sh has every other case.
# needs: module pmu each-driver icount perf not=debug timeout=400

# shellcheck source=selftests/lib/neighbours.sh
. /selftests/lib/neighbours.sh

test_a_pinned_event_of_a_task() { beside singles pinned_on_task 99 after; }
test_a_group_of_the_cpu() { beside one_group group_on_cpu 40 after; }
test_a_command_under_perf_stat() { beside exporter stat_on_task 35 after; }
test_a_profile() { beside exporter cgperf_record 40 after; }

test_a_command_that_ends_within_a_turn() {
	cg_make a later
	one_group
	perf stat -x, -o other --no-scale -e $INSN:u -- work loop 500000
	stop rows
	check_ge "$(csv other $INSN:u)" 500000
}
