# SPDX-License-Identifier: GPL-2.0
# As allocation.sh, for the operations that allocate most.
# needs: only=debug timeout=900 slow

# shellcheck source=selftests/lib/module.sh
. /selftests/lib/module.sh
# shellcheck source=selftests/lib/allocation.sh
. /selftests/lib/allocation.sh

test_load() {
	reload_module
	fail_each load
}

test_start() { fail_each start; }
test_cgroup_creation() { fail_each cgroup; }

# Enough events that 80 cgroups fill half of a small table.
wide_events() {
	for event in page-faults minor-faults major-faults cs migrations alignment-faults; do
		printf "$event:%s,"  u k h uk uh kh ukh
	done
}

# pages_fail PERCENT: for the drain thread.
pages_fail() {
	cd /sys/kernel/debug/fail_page_alloc || return
	echo 0 >verbose
	echo 0 >min-order
	echo N >ignore-gfp-wait
	echo N >ignore-gfp-highmem
	echo Y >task-filter
	echo -1 >./times
	echo 1 >"/proc/$(pidof cgperf-drain)/make-it-fail"
	echo "$1" >probability
	cd "$OLDPWD" || return
}

test_a_table_that_cannot_grow_serves_on() {
	yields=syscalls:sys_enter_sched_yield level=$(cut -f 1 /proc/sys/kernel/printk)
	work mkdir p mkdirs p/c 100
	stat_start rows -x, --tree p -e "$(wide_events)$yields"
	small=$(table_kib)

	dmesg -n 4
	pages_fail 100
	work pingpong "$(players p/c 100)" 10 >/dev/null
	stuck=$(table_kib)
	pages_fail 0
	dmesg -n "$level"
	check_eq "$stuck" "$small" 'KiB of tables'
	check_match "$(dmesg)" 'cgperf-drain: vmalloc error'

	work pingpong "$(players p/c 100)" 10 >/dev/null
	check_ge "$(table_kib)" $((small + 192)) 'KiB of tables, once there is memory'
	stop rows
	check_eq "$(csv rows $yields p)" $((2 * 100 * 16))
}
