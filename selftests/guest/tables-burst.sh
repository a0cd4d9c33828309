# SPDX-License-Identifier: GPL-2.0
# One real-time task goes through 10,000 cgroups that the CPU has never seen.
# needs: x86_64 icount slow timeout=600

test_no_detail_is_lost() {
	cg_make p
	cgperf stat -x, -o rows --tree p -e cpu-clock,cs,cpu-migrations,page-faults -- \
		work fifo 1 churn p/c 10000 3 2>warnings
	check_eq "$(grep -c '^[3-9],,page-faults,p/c' rows)" 10000 'cgroups with their faults'
	check_silent cat warnings
}
