# SPDX-License-Identifier: GPL-2.0
# Counting goes on, and stays exact, in a table that has no room for a single slot.
# needs: module pmu icount timeout=300

# shellcheck source=selftests/lib/module.sh
. /selftests/lib/module.sh
# shellcheck source=selftests/lib/driver.sh
. /selftests/lib/driver.sh

# A run with so many events that their plan and slot are larger than the table.
fill_tables() {
	reload_module slot_kb=4
	stat_start filler -x, -a -e "$(seq 260 | sed 's|.*|software/config=9,config1=&/|' | paste -sd,)"
}

# Equal groups share a place in the spills, at several levels and in several runs.
test_each_run_and_level_gets_its_own_counts() {
	fill_tables
	cg_make p/a p/b
	stat_start first -x, -a -e 'page-faults,{page-faults,cs}' --for-each-cgroup p,p/a
	stat_start second -x, -a -e cs,page-faults --for-each-cgroup p,p/b
	stat_start tree -x, --audit --self --tree / -e page-faults
	work join p/a faults 1000 join p/b faults 3000 join /
	for run in first second tree filler; do
		stop $run
	done
	check_range "$(csv_sum first page-faults p/a)" 2000 2040
	check_range "$(csv_sum first page-faults p)" 8000 8080
	check_range "$(csv second page-faults p/b)" 3000 3020
	check_range "$(csv second page-faults p)" 4000 4040
	check_ge "$(csv tree page-faults '[overflow]')" 4000
	check_conserved tree
}

# The pinned group keeps the other off for half of the work, but for none of the idle time.
test_idle_time_is_still_scaled_apart() {
	[ ! -e /sys/kernel/debug/kmemleak ] || skip 'on the debug kernel, drains fill the idle time'
	fill_tables
	cg_make a b
	stat_start pinned -x, -a -e "{$(raw_events $GENERAL)}:D" --for-each-cgroup a
	cgperf stat -x, -o rows -a -e "{$INSN:u,r11}" -- \
		work join a loop 300000000 join b loop 300000000 sleep 1000
	stop pinned
	stop filler
	check_near "$(csv rows $INSN:u)" 600000000 10
}
