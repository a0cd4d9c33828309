# SPDX-License-Identifier: GPL-2.0
# Three groups take turns, and each one's scaled count is the known work.
# needs: module pmu icount not=debug timeout=400

# shellcheck source=selftests/lib/module.sh
. /selftests/lib/module.sh
# shellcheck source=selftests/lib/driver.sh
. /selftests/lib/driver.sh

# Each first event counts user instructions. No two groups fit together.
FIRSTS="instructions:u $INSN:u $INSN:uh"
GROUPS3="{instructions:u,$(raw_events 3 11)},{$INSN:u,$(raw_events 3 14)}"
GROUPS3="$GROUPS3,{$INSN:uh,$(raw_events 3 17)}"

# check_scaled INSTRUCTIONS WORK...: for a leaf and for the root, which has idle too.
check_scaled() {
	known=$1 found=''
	shift
	cg_make a
	cgperf stat -x, -o rows --tree / -e "$GROUPS3" -- work join a "$@"
	for cgroup in a /; do
		for event in $FIRSTS; do
			check_range "$(percent rows "$event" $cgroup)" 15 55 "coverage of $event"
			check_near "$(csv rows "$event" $cgroup)" "$known" 5 "$event in $cgroup"
			found="$found $(($(csv rows "$event" $cgroup) * 1000 / known))"
		done
	done
	note "swap=$swap, in thousandths of the work:$found"
}

test_a_busy_cpu() {
	for_each_way check_scaled 200000000 loop 200000000
}

test_a_burst_and_then_a_long_sleep() {
	for_each_way check_scaled 200000000 loop 200000000 sleep 3800
}

test_a_periodic_load_on_a_mostly_idle_cpu() {
	for_each_way check_scaled 200000000 repeat 200 [ loop 1000000 sleep 19 ]
}

# The emulated Arm counts cycles in idle too, one in each nanosecond.
idle_cycles() {
	cgperf stat -x, -o rows -a -e "{r11,$(raw_events 4 21)},{r11:uk,$(raw_events 4 25)}" \
		-e "{r11:ukh,$(raw_events 4 29)},cpu-clock" -- work spin 100 sleep 2000
	for event in r11 r11:uk r11:ukh; do
		check_near "$(csv rows $event)" "$(csv rows cpu-clock '' runtime)" 2 $event
	done
}

test_an_event_that_counts_in_idle() {
	[ "$DRIVER" = arm ] || skip 'no event of the x86 PMU counts in idle'
	for_each_way idle_cycles
}

# many_cgroups N: each has a group of its own, and all of them run all the time.
many_cgroups() {
	work mkdirs c "$1"
	events='' cgroups=''
	for i in $(seq 0 $(($1 - 1))); do
		events="$events,{$INSN:u,$(printf 'r%x,r%x,r%x' $((0x90 + i % 5)) \
			$((0x95 + i / 5 % 5)) $((0x9a + i / 25)))}"
		cgroups="$cgroups,c$i,c$i,c$i,c$i"
	done
	echo 4 >/sys/module/cgperf/parameters/max_counters
	echo 500 >/sys/module/cgperf/parameters/rotate_us
	cgperf stat -x, -o rows -a -e "${events#,}" -G "${cgroups#,}" -- \
		work pingpong "$(players c "$1")" 600 >/dev/null
	check_eq "$(grep -c "^[0-9]*,,$INSN:u," rows)" "$1" "cgroups that were counted"
	work rmdirs c "$1"
}

test_every_one_of_a_hundred_cgroups_gets_a_turn() {
	for_each_way many_cgroups 100
}
