# SPDX-License-Identifier: GPL-2.0
# Linux 7.3 polls a pinned event that has no counter as an error, again and again.
# needs: arm64 perf only=debug

test_record_sleeps_while_it_has_no_counter() {
	start holder perf stat -a -e '{r21,r22,r23,r24,r25,r26}:D'
	check_status 1 cgperf stat -x, -o waits -a -e 'syscalls:sys_enter_*poll*' -- \
		cgperf record -e r27:uD -c 100000 -- sleep 3 2>err
	stop holder
	check_contains "$(cat err)" 'never had a counter'
	check_range "$(awk -F, '{ sum += $1 } END { print sum }' waits)" 1 300 "waits of 20 ms"
}
