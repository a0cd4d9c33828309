# SPDX-License-Identifier: GPL-2.0
# cgperf delays on one CPU: who is blamed for known waits, and what is put down to cpu.max.
# needs: module also=7.2 icount not=debug timeout=300

# shellcheck source=selftests/lib/delays.sh
. /selftests/lib/delays.sh

test_neighbours_are_blamed_by_their_weights() {
	load a spin forever
	weighted_neighbours 0
	freeze
	waited=$(schedstat p/a 2) waits=$(schedstat p/a 3)
	count_delays sleep 0.6
	note "$(share p/a p/heavy)% and $(share p/a p/light)%"
	check_range "$(share p/a p/heavy)" 72 78
	check_range "$(share p/a p/light)" 22 28
	check_eq "$(pair p/a '[throttled]')" 0.000
	check_near "$(figure p/a total)" "$(ms $(($(schedstat p/a 2) - waited)))" 3
	check_near "$(figure p/a waits)" $(($(schedstat p/a 3) - waits)) 3
	check_pairs_add_up
}

test_a_cgroup_waits_behind_itself() {
	load a threads 2 [ spin forever ]
	count_delays sleep 0.2
	check_ge "$(share p/a p/a)" 90
}

TRACING=/sys/kernel/tracing

# count_traced SECONDS: like count_delays, and leave the switches in the file "switches".
count_traced() {
	: >$TRACING/trace
	echo 1 >$TRACING/events/sched/sched_switch/enable
	count_delays sleep "$1"
	echo 0 >$TRACING/events/sched/sched_switch/enable
	cat $TRACING/trace >switches
}

# From Linux 6.18, a throttled task may wait to run once more, just to stop. cpu.stat
# counts only from then. Print the ms from the end of the cgroup's real runs to those moments.
ms_before_stops() {
	case $(uname -r) in 6.1[89].* | [7-9].*) ;; *) echo 0 && return ;; esac
	awk -v pids="$(find "$CG/$1" -name cgroup.threads -exec cat {} +)" '
	BEGIN { for (i = split(pids, list, "\n"); i; i--) ours["prev_pid=" list[i]] = 1 }
	/ sched_switch: / {
		for (i = 1; $(i + 1) != "sched_switch:"; i++)
			;
		now = $i * 1000
		if ($(i + 3) in ours && $(i + 5) ~ /=R/) {
			brief = now - before < 0.05
			sum += brief && ran_until ? now - ran_until : 0
			ran_until = brief ? 0 : now
		}
		before = now
	} END { printf "%.3f\n", sum }' switches
}

# check_throttled WAITER LIMITED. Of the time before such a stop, only the last turn can be told.
check_throttled() {
	counted=$(throttled_ms "$2") before=$(ms_before_stops "$2")
	note "$(pair "$1" '[throttled]') ms, of $counted and $before"
	check_range "$(pair "$1" '[throttled]')" "$(awk "BEGIN { print $counted * 0.98 }")" \
		"$(awk "BEGIN { print ($counted + $before) * 1.02 }")"
	check_pairs_add_up
}

test_throttled_alone() {
	load a spin forever
	limit p/a
	count_traced 1
	check_throttled p/a p/a
	check_le "$(share p/a '[idle]')" 5
}

test_throttled_beside_busy_neighbours() {
	load a spin forever
	load b spin forever
	load c spin forever
	limit p/a
	count_traced 0.6
	check_throttled p/a p/a
	check_ge "$(share p/a p/b)" 10
	check_eq "$(pair p/b '[throttled]')" 0.000
}

# Whichever of the two uses up the quota, the other is held back too.
test_throttled_by_an_ancestor() {
	load pod/a spin forever
	load pod/b spin forever
	load c spin forever
	limit p/pod
	count_traced 0.6
	check_throttled p/pod/a p/pod
	check_throttled p/pod/b p/pod
}

periods() { awk '$1 == "nr_periods" { print $2 }' "$CG/p/a/cpu.stat"; }
period_has_ended() { [ "$(periods)" -gt "$1" ]; }

test_a_throttle_that_began_before_the_start_and_lasts_to_the_end() {
	load a spin forever
	cg_make p/b
	echo '1000 1000000' >"$CG/p/a/cpu.max"
	echo 0 >"$CG/p/cgroup.freeze"
	# Most of a second is then left, in which p/a cannot run.
	sleep 0.1
	wait_for period_has_ended "$(periods)"
	sleep 0.05
	work join p/b spin forever &
	ran=$(schedstat p/a 1)
	start pairs cgperf delays -x, -o pairs --cgroup p/a
	sleep 0.3
	check_eq "$(schedstat p/a 1)" "$ran" 'ns that it has run'
	stop pairs
	echo max >"$CG/p/a/cpu.max"
	check_ge "$(pair p/a '[throttled]')" 290
	check_eq "$(share p/a '[throttled]')" 100.0
}

test_a_deadline_task_that_is_out_of_budget() {
	load a deadline 5 25 spin forever
	load b spin forever
	# Until it has run once, it waits for b as an equal.
	thaw_for sleep 0.05
	count_delays sleep 0.2
	check_ge "$(pair p/a '[throttled]')" 130
	check_le "$(share p/a p/b)" 1
}

# Each time that the real-time task wakes, the spinner waits for as long as that runs. The
# histogram's buckets are up to a quarter wide.
test_median_and_99th_percentile() {
	load a spin forever
	load hog fifo 1 repeat forever [ repeat 9 [ spin 2 sleep 1 ] spin 20 sleep 1 ]
	count_delays sleep 0.3
	note "$(figure p/a median) and $(figure p/a p99) ms"
	check_range "$(figure p/a median)" 1.7 2.5
	check_range "$(figure p/a p99)" 17 25
}
