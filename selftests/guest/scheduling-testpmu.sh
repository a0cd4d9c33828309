# SPDX-License-Identifier: GPL-2.0
# More events than counters, on a PMU that holds us to x86's rules.
# The debug kernel is too slow for these shares of time; the stress test swaps there.
# needs: module icount not=debug timeout=300

# group NAME CONFIG: the mask only tells the first events apart; it allows any counter.
group() {
	printf '{testpmu/event=100,mask=0x%sf,name=%s/' "$2" "$1"
	printf ',testpmu/event=%s/' "${2}1" "${2}2" "${2}3"
	echo '}'
}

RATE=100000
X=x GROUP_X=$(group x 1)
Y=y GROUP_Y=$(group y 2)
Z=z GROUP_Z=$(group z 3)

# shellcheck source=selftests/lib/scheduling.sh
. /selftests/lib/scheduling.sh

# A broken rule is a kernel warning, which fails the guest.
use_pmu() {
	[ -e /sys/module/cgperf_testpmu ] || insmod /cgperf_testpmu.ko counters=4
	reload_module "$@"
}

# This PMU's counters move by timer, whatever the parameter says.
for_each_way() {
	use_pmu
	"$@"
}

pmu() {
	cat "/sys/module/cgperf_testpmu/parameters/$1"
}

test_other_drivers_move_by_timer() {
	use_pmu swap=on
	stat_start rows -a -e "$GROUP_X,$GROUP_Y"
	check_eq "$(on_cpu WAY)" timer
	stop rows
	check_eq "$(pmu on)" 0 'counters left on'
}

# This PMU's rates are steady, so a tracepoint in one of the groups shows the load.
test_a_load_in_step_with_the_turns() {
	use_pmu rotate_us=500
	cg_make a
	reads=syscalls:sys_enter_read
	stat_start rows -x, -a -e "${GROUP_X%?},$reads},$GROUP_Y" --for-each-cgroup a
	stat_start truth -x, -a -e $reads -G a
	work join a alternate 1 1500 join /
	stop truth
	stop rows
	check_range "$(percent rows $reads a)" 45 55
	check_near "$(csv rows $reads a)" "$(csv truth $reads a)" 5
	note "$(csv rows $reads a) reads, of $(csv truth $reads a)"
}

# Each of the two groups has a counter of its own, beside three that stay on.
test_only_counters_that_differ_move() {
	use_pmu
	cg_make a
	shared=testpmu/event=1/,testpmu/event=2/,testpmu/event=3/
	cgperf stat -x, -o rows -a --for-each-cgroup a \
		-e "{$shared,testpmu/event=4,name=x/},{$shared,testpmu/event=5/},testpmu/event=1,name=y/D" -- \
		work join a spin 200 join /
	check_range "$(percent rows x a)" 40 60
	check_ge "$(percent rows y a)" 99
}

constrained() {
	cg_make a
	cgperf stat -x, -o rows -a --for-each-cgroup a \
		-e testpmu/event=100,mask=1,name=x/,testpmu/event=100,mask=0x11,name=y/ \
		-e testpmu/event=100,name=z/,cpu-clock -- work join a spin 300 join /
	check_range "$(percent rows x a)" 25 75
	check_range "$(percent rows y a)" 25 75
	check_ge "$(percent rows z a)" 97
	check_true x a 2
	check_true y a 2
}

test_two_events_that_need_the_same_counter() {
	use_pmu
	constrained
}

test_a_group_on_a_missing_pmu_is_refused_by_name() {
	check_error nopmu cgperf stat -a -e '{cs,page-faults},{nopmu/event=1/,cs}' -- true
}

test_counters_come_off_at_a_kill() {
	use_pmu
	stat_start rows -a -e "$GROUP_X,$GROUP_Y"
	work spin 10
	check_eq "$(pmu on)" 4
	kill -KILL "$(cat rows.pid)"
	wait "$(cat rows.pid)" || true
	check_eq "$(pmu on)" 0
}
