# SPDX-License-Identifier: GPL-2.0
# Each allocation of each operation fails in turn: see selftests/progs/protocol/allocation.c.
# needs: only=debug timeout=200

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

test_load() {
	reload_module
	fail_each load
}

test_open_add_and_attach() { fail_each setup; }
test_start() { fail_each start; }
test_snapshot_and_ack() { fail_each snapshot; }
test_status() { fail_each status; }
test_cgroup_creation() { fail_each cgroup; }
test_close() { fail_each close; }
