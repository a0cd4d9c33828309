# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# For the guest tests of failed allocations: see selftests/progs/protocol/allocation.c.

# fail_each OPERATION: each of its allocations fails in turn.
fail_each() {
	for kind in failslab fail_page_alloc; do
		echo 0 >/sys/kernel/debug/$kind/verbose
		echo N >/sys/kernel/debug/$kind/ignore-gfp-wait
	done
	echo N >/sys/kernel/debug/fail_page_alloc/ignore-gfp-highmem
	echo 0 >/sys/kernel/debug/fail_page_alloc/min-order
	# Small tables take the same steps, with fewer pages to fail one by one.
	parameter=/sys/module/cgperf/parameters/slot_kb
	slot_kb=$(cat $parameter)
	echo 16 >$parameter
	# The allocators print a stack when they fail. A warning would still panic.
	level=$(cut -f 1 /proc/sys/kernel/printk)
	dmesg -n 4
	protocol "fail_$1" >tally || status=$?
	dmesg -n "$level"
	echo "$slot_kb" >$parameter
	note "$(cat tally)"
	check_eq "${status:-0}" 0 "status"
}
