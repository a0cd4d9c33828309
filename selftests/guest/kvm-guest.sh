# SPDX-License-Identifier: GPL-2.0
# In a virtual machine, where each access to the PMU traps, cgperf stays cheap and knows its cost.
# needs: module model=kvm-guest icount
# shellcheck disable=SC2119 # serve has its defaults

# shellcheck source=selftests/lib/module.sh
. /selftests/lib/module.sh
# shellcheck source=selftests/lib/driver.sh
. /selftests/lib/driver.sh
# shellcheck source=selftests/lib/serve.sh
. /selftests/lib/serve.sh

ACCESS_NS=1400
NEW_EVENT_NS=20000
EVENTS=cycles,instructions,instructions:u,branches

# calculate EXPRESSION
calculate() {
	awk "BEGIN { printf \"%.3f\", $1 }"
}

# play ROUNDS [WORK...]: a and b take turns, each of $loop instructions and that work.
play() {
	rounds=$1
	shift
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	# The module's timer must not wait behind the real-time players.
	promote_softirqs 0 2
	work registers each-turn [ loop "$loop" "$@" ] pingpong a,b "$rounds" >game
	promote_softirqs 0 0
	read -r ns switches reads _ writes <game
}

# Choose $loop for 20,000 switches a second. With no tool, a switch then comes each $plain ns.
set_pace() {
	# perf's hook in the scheduler stays on for a second after an earlier test's perf.
	sleep 3
	cg_make a b
	loop=0
	play 2000
	loop=$((50000 - ns / switches))
	play 1000
	plain=$(calculate "$ns / $switches")
	check_near "$plain" 50000 1 'ns between switches'
	rmdir "$CG/a" "$CG/b"
	cg_make a b
}

all_switches() {
	awk '$1 == "ctxt" { print $2 }' /proc/stat
}

# check_exact CGROUP SWITCHES: the whole machine made that many.
check_exact() {
	for event in cpu-clock context-switches page-faults; do
		check_near "$(ratio $event "/$1")" 1 0 "coverage of $event"
	done
	check_near "$(total cpu-clock "/$1")" \
		"$(awk '$1 == "usage_usec" { print $2 "000" }' "$CG/$1/cpu.stat")" 0.1 cpu-clock
	check_range "$(total context-switches "/$1")" "$rounds" $(($2 - rounds)) switches
	check_range "$(total page-faults "/$1")" "$rounds" $((rounds + 10)) faults
}

test_serve_is_cheap_and_right_and_knows_its_cost() {
	set_pace
	serve
	get_page
	spent=$(sample cgperf_overhead_seconds_total)
	play 20000
	# At once, since an idle CPU's turns cost something too.
	wget -qO page "$URL"
	stop_serving

	work=$(calculate "$plain * $switches")
	slowdown=$(calculate "($ns / $work - 1) * 100")
	reported=$(calculate "($(sample cgperf_overhead_seconds_total) - $spent) * 1e11 / $work")
	note "slowed by $slowdown%, and reported $reported%"
	note "$(total instructions /a) of $(calculate "$work / 2") instructions," \
		"at a coverage of $(ratio instructions /a)"
	check_le "$slowdown" 2 'percent of slowdown'
	for cgroup in a b; do
		check_near "$(total instructions /$cgroup)" "$(calculate "$work / 2")" 10 instructions
	done
	check_near "$reported" "$slowdown" 25 'reported percent'
}

test_clocks_switches_and_faults_stay_exact() {
	cg_make a b
	loop=10000
	serve
	before=$(all_switches)
	play 3000 faults 1
	after=$(all_switches)
	get_page
	stop_serving
	for cgroup in a b; do
		check_le "$(ratio instructions /$cgroup)" 0.5 'coverage of instructions'
		check_exact $cgroup $((after - before))
	done
}

test_stat_counts_in_full() {
	set_pace
	stat_start rows -x, -a -e $EVENTS --for-each-cgroup a,b
	play 3000
	stop rows
	check_eq "$(percent rows instructions a) $(percent rows instructions b)" '100.00 100.00'
	check_near "$(csv rows instructions:u a)" $((rounds * loop)) 1
	# The model: a read takes time, and adds no instructions.
	counted=$(($(csv rows instructions a) + $(csv rows instructions b)))
	check_near $(((ns - counted) / reads)) $ACCESS_NS 5 'ns for a read'
}

# In full, the reads would take 10%. A limit of 2% allows 2.4% in the first second, by what was
# saved up, and is enforced a tick or two late.
test_stat_obeys_max_overhead() {
	set_pace
	stat_start rows -x, -a -e $EVENTS --for-each-cgroup a,b --max-overhead 2
	play 10000
	stop rows
	share=$(calculate "$reads * $ACCESS_NS * 100 / $ns")
	note "reads took $share%, for a coverage of $(percent rows instructions a)%"
	check_range "$share" 1.5 2.5 'percent for reads'
	check_range "$(percent rows instructions a)" 10 30 coverage
	check_near "$(csv rows instructions:u a)" $((rounds * loop)) 10
}

# play_with_full_groups SWAP WAY: a and b each want all the general counters.
play_with_full_groups() {
	reload_module swap="$1"
	cg_make a b
	stat_start rows -x, -a -e "{$(raw_events 4 11 u)},{$(raw_events 4 91 u)}" \
		-G "$(repeated 4 a),$(repeated 4 b)"
	check_eq "$(on_cpu WAY)" "$2"
	loop=40000
	play 500
	stop rows
	note "$((ns / switches)) ns and $(calculate "$writes / $switches") WRMSRs for a switch"
}

# The kernel makes up to two writes of its own in a switch.
test_swap_auto_moves_counters_by_timer() {
	play_with_full_groups auto timer
	check_le $((writes / switches)) 2 'writes in a switch'
	check_near "$(csv rows r11:u a)" $((0x11 * rounds * loop)) 10
	check_near "$(csv rows r91:u b)" $((0x91 * rounds * loop)) 10
}

test_swap_on_moves_counters_at_the_switch() {
	play_with_full_groups on switch
	check_eq "$(percent rows r11:u a) $(percent rows r91:u b)" '100.00 100.00'
	check_near "$(csv rows r91:u b)" $((0x91 * rounds * loop)) 1
	# The model: each of four selectors gets a new event.
	check_range $((ns / switches - loop)) $((4 * NEW_EVENT_NS)) $((5 * NEW_EVENT_NS)) \
		'ns for a switch'
}

test_cycles_that_stand_still_are_not_counted() {
	cg_make a b
	cgperf stat -x, -o rows -a -e cycles,instructions --for-each-cgroup a,b -- \
		work stop-cycles join a loop 20000000 join / start-cycles join b loop 20000000 join /
	check_eq "$(csv rows cycles a) $(percent rows cycles a)" '<not counted> 0.00'
	check_near "$(csv rows instructions a)" 20000000 1
	check_near "$(csv rows cycles b)" 40000000 1
}

test_the_cost_of_a_read_is_reported() {
	serve
	get_page
	check_near "$(calculate "$(sample cgperf_pmu_read_seconds) * 1e9")" $ACCESS_NS 5
	check_near "$(on_cpu READ | tr -cd 0-9)" $ACCESS_NS 5 "status's READ"
	stop_serving
}
