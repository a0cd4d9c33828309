# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2153,SC2154 # measure sets the other variables
#
# The cost of a switch: real-time tasks on one CPU, which yield to each other.

SWITCHES=10000

# set_game PLAYERS [COUNTED]: the cgroup of each task, and those that the tools count.
set_game() {
	players=$1 counted=${2:-$1} events=$(first_events 4) options='' runs=1 beside=''
	rounds=$((SWITCHES / $(echo "$players" | tr , '\n' | wc -l))) samples=$repeat
	keep=$samples takes_turns='' checked_runs=4 delays=''
	echo "$counted" | tr , '\n' | (cd "$CG" && xargs mkdir)
}

flat_game() {
	set_game "$(seq 0 $(($1 - 1)) | sed "s/^/$PREFIX/" | paste -sd,)"
}

play() {
	for _ in $(seq "$samples"); do
		# Let RCU finish with whatever came before.
		[ "$mode" = native ] || sleep 1
		work cpu 0 ${registers:+"$registers"} pingpong "$players" "$rounds"
	done >games
	[ "$tool" != none ] || cp games plain-games
}

# check_counted FILE: a tool that counts nothing would be cheap.
check_counted() {
	share=0.1 coverage=0.01
	case $mode/$tool in guest/cgperf*) share=0.99 coverage=99.5 ;; esac
	# Stock perf needs counters for each level, and some get none.
	[ "$case/$tool" != levels-4/perf ] || share=0 coverage=0
	if [ "$takes_turns" ]; then
		# Each cgroup runs for a few microseconds at a time, and may miss a whole event.
		coverage=0
		case $tool in cgperf*) share=0.9 ;; esac
	fi
	awk -F, -v counted="$counted" -v events="$events" -v share=$share -v coverage=$coverage \
		-f "$here/counted.awk" plain-games "$1" >verdict || fail "did not count: $(cat verdict)"
}

# shellcheck disable=SC2046,SC2086 # commands and options are lists of words
start_run() {
	if [ "${options#-G}" != "$options" ]; then
		start "$1" $tool stat -x, -C 0 -e "$events" $options -o "$1"
	else
		start "$1" $(stat_command "$counted") -e "$events" $options -o "$1"
	fi
}

# sample_games QUANTITY FIELD: that field of the games, for each switch.
sample_games() {
	awk -v field="$2" '{ printf "%.2f\n", $field / $2 }' games | sort -n | head -n "$keep" |
		while read -r cost; do
			sample "$1" "$cost"
		done
}

# Of each 10,000 instructions of a game, those that a pinned event of perf's does not see.
sample_hidden() {
	# So that the CPU never idles, and each nanosecond is an instruction.
	work spin forever &
	perf stat -x, -o seen -C 0 -e instructions:D,cpu-clock -- \
		work cpu 0 pingpong "$players" "$rounds" >/dev/null
	kill $!
	sample hidden "$(awk -F, '$3 == "instructions:D" { seen = $1 } $3 == "cpu-clock" { all = $4 }
		END { printf "%.0f", (all - seen) * 10000 / all }' seen)"
}

# During another game, and while one more run starts, reads and ends.
longest_gap() {
	insmod /cgperf_latency.ko
	work cpu 0 pingpong "$players" "$((rounds / 2))" >/dev/null
	cgperf stat -C 0 -e cs -o /dev/null -- true
	cat /sys/module/cgperf_latency/parameters/longest_ns
	rmmod cgperf_latency
}

# The emulated Arm timer is sometimes milliseconds late, with no tool too. Only such a try
# is made again.
sample_interrupts_off() {
	for _ in 1 2 3 4 5 6; do
		longest=$(longest_gap)
		[ "$machine" = arm64 ] || break
		[ "$longest" -ge 1000000 ] || break
		echo "bench: the timer was $longest ns late" >&2
	done
	sample interrupts-off "$longest"
}

check_blamed() {
	stop delays
	grep -q "^${PREFIX}0,${PREFIX}[1-9]" delays || fail "blamed no neighbour: $(cat delays.err)"
	[ ! -s delays.err ] || fail "$(cat delays.err)"
}

measure_switch() {
	[ "$tool" != none ] || runs=0
	[ -z "$beside" ] || start beside perf stat -x, -C 0 -e "$beside" -o beside
	for run in $(seq "$runs"); do
		start_run "rows$run"
	done
	[ -z "$delays" ] || [ "$tool" = none ] || start delays cgperf delays -x, -o delays
	play
	[ -z "$delays" ] || [ "$tool" = none ] || check_blamed
	[ "$case" != no-fit-seen ] || sample_hidden
	case $case in many-runs | full-table) sample_interrupts_off ;; esac
	for run in $(seq "$runs"); do
		stop "rows$run"
		[ "$run" -gt "$checked_runs" ] || check_counted "rows$run"
	done
	if [ "$beside" ]; then
		stop beside
		counted='' events=$beside
		check_counted beside
	fi
	sample_games switch 1
	[ -n "$registers" ] || return 0
	sample_games all-rdpmc 3
	sample_games all-rdmsr 4
	sample_games all-wrmsr 5
}

# compare [TOOL REASON]...: measure no tool, and each chosen one but those named.
compare() {
	able=$tools
	while [ $# -gt 0 ]; do
		case " $able " in *" $1 "*) gap skipped "$1" "$2" ;; esac
		able=$(echo " $able " | sed "s/ $1 / /")
		shift 2
	done
	each_tool "none $able" measure_switch
}

measure_idle() {
	runs=0
	if [ "$tool" = none ]; then rmmod cgperf; else load; fi
	measure_switch
}

# In a guest, the quickest of some very short games met no timer, so it is exact.
case_idle() {
	case $tools in *cgperf*) ;; *) return 0 ;; esac
	[ -n "$MODULE" ] || { gap skipped cgperf "it needs --load"; return; }
	flat_game 2
	[ "$mode" = native ] || rounds=48 samples=15 keep=1
	each_tool 'none cgperf' measure_idle
}

case_cgroups_2() { flat_game 2; compare; }
case_cgroups_100() { flat_game 100; compare; }
case_cgroups_1000() { flat_game 1000; compare; }
case_events_1() { flat_game 2; events=$(first_events 1); compare; }
case_four_runs() { flat_game 2; runs=4; compare; }
case_one_cgroup() { set_game "${PREFIX}0,${PREFIX}0" "${PREFIX}0"; compare; }

case_events_6() {
	[ -z "$registers" ] || { gap skipped cgperf "they do not fit beside the watchdog"; return; }
	flat_game 2
	events=$(first_events 6)
	compare
}

case_levels_4() {
	a=${PREFIX}0 b=${PREFIX}1
	set_game "$a/x/y/z,$b/x/y/z" "$a,$a/x,$a/x/y,$a/x/y/z,$b,$b/x,$b/x/y,$b/x/y/z"
	compare
}

has_pmu() {
	[ -n "$pmu" ] || gap skipped cgperf "there is no PMU"
	[ -n "$pmu" ]
}

in_guest() {
	[ "$mode" = guest ] || gap skipped cgperf "it has a meaning only in a guest"
	[ "$mode" = guest ]
}

# in_guest_of MACHINE
in_guest_of() {
	[ "$mode/$machine" = "guest/$1" ] || gap skipped cgperf "it is for the $1 guest"
	[ "$mode/$machine" = "guest/$1" ]
}

# compare_groups GROUP...: one of four events for each cgroup.
compare_groups() {
	flat_game $#
	events=$(printf '%s\n' "$@" | paste -sd,)
	options="-G $(echo "$players" | sed 's/[^,]*/&,&,&,&/g')"
	compare perf-bpf 'it has one event list for all cgroups' \
		cgperf-tree 'it has one event list for all cgroups'
}

case_no_fit() {
	has_pmu || return 0
	compare_groups '{instructions,instructions:u,instructions:k,r23}' '{cycles:u,cycles:k,r24,r3c}'
}

case_no_fit_seen() {
	! in_guest || case_no_fit
}

# No two groups are the same, and neighbours have no event in common.
case_no_fit_500() {
	has_pmu || return 0
	# shellcheck disable=SC2046 # a word for each group
	compare_groups $(awk 'BEGIN {
		for (a = 0; a < 13; a++) for (b = 0; b < a; b++) for (c = 0; c < b; c++)
			if (n++ < 250)
				printf "{instructions,r%x,r%x,r%x} {cycles,r%x,r%x,r%x}\n",
				       64 + a, 64 + b, 64 + c, 80 + a, 80 + b, 80 + c
	}')
}

# crowded_game CGROUPS EVENTS: for some dozens of turns.
crowded_game() {
	flat_game "$1"
	takes_turns=1 rounds=$((rounds * 4))
	events=$EVENTS,$(seq 64 $((64 + $2 - 7)) | xargs printf 'r%x\n' | paste -sd,)
}

case_crowded_500() {
	has_pmu || return 0
	crowded_game 500 8
	compare
}

case_many_runs() {
	{ has_pmu && in_guest; } || return 0
	crowded_game 100 64
	runs=32 checked_runs=1
	compare perf 'it is not run with so many' perf-bpf 'it is not run with so many'
}

# The players never sleep, and the demoted drain cannot empty the small tables meanwhile.
case_full_table() {
	{ has_pmu && in_guest; } || return 0
	parameter=/sys/module/cgperf/parameters/slot_kb
	slot_kb=$(cat $parameter)
	echo 4 >$parameter
	work promote "$(pidof cgperf-drain)" 0
	case_many_runs
	work promote "$(pidof cgperf-drain)" 50
	echo "$slot_kb" >$parameter
}

# compare_waits CGROUPS [DELAYS]: a fifth event, and if DELAYS is given, that command too.
compare_waits() {
	flat_game "$1"
	events=$events,runqueue-wait delays=${2-}
	compare perf 'it has no such event' perf-bpf 'it has no such event'
}

case_waits_2() { compare_waits 2; }
case_waits_1000() { compare_waits 1000; }
case_delays_2() { compare_waits 2 yes; }
case_delays_1000() { compare_waits 1000 yes; }

case_per_thread() {
	flat_game 2
	options=--per-thread
	compare perf "it cannot split a cgroup by thread" perf-bpf "it cannot split a cgroup by thread"
}

# Here "no tool" has the system-wide perf too.
case_beside_perf() {
	command -v perf >/dev/null || { gap skipped perf "it is not installed"; return; }
	flat_game 2
	# On x86, that is all the room that cgperf and the watchdog leave.
	beside=$(first_events 1)
	compare
}
