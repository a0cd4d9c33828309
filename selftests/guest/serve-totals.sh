# SPDX-License-Identifier: GPL-2.0
# While events take turns, the intervals of bursty and brief cgroups add up to their known work.
# needs: pmu model=intel icount slow timeout=600

# shellcheck source=selftests/lib/serve.sh
. /selftests/lib/serve.sh
# shellcheck source=selftests/lib/module.sh
. /selftests/lib/module.sh

# No two groups fit together. rNN happens 0xNN times for each instruction.
EVENTS='{r11:u,r12,r13,r14},{r21:u,r22,r23,r24},{r31:u,r32,r33,r34}'
FIRSTS='11 21 31'

# as_work COUNT NN: the user instructions that a count of rNN:u stands for.
as_work() {
	echo $(($1 / 0x$2))
}

# The exporter alone has long turns, and most bursts lie within one.
test_bursts_under_the_exporter_alone() {
	cg_make a
	serve -e $EVENTS
	work join a repeat 200 [ loop 250000 faults 1500 loop 250000 sleep 10000 ] join /
	get_page
	for code in $FIRSTS; do
		note "r$code:u: $(as_work "$(total "r$code:u" /a)" "$code")"
		check_near "$(as_work "$(total "r$code:u" /a)" "$code")" 100000000 15
	done
}

# A burst's user instructions are at its ends. In short turns, which of those an event sees is chance,
# worth 8% of its total, so each is compared with stat's summary, which scales once, and their mean
# with the work.
test_one_burst_in_each_interval() {
	cg_make a
	serve -e $EVENTS
	cgperf top -I 550 -e $EVENTS --tree a >frames &
	top=$!
	scrape watch 200 >count &
	scraper=$!
	cgperf stat -x, -o rows -I 550 --summary -a --for-each-cgroup a -e $EVENTS -- \
		work join a repeat 200 [ loop 250000 faults 1500 loop 250000 sleep 550 ] join /
	check wait $scraper
	get_page
	kill $top
	sum=0
	for code in $FIRSTS; do
		served=$(total "r$code:u" /a)
		printed=$(awk -F, -v event="r$code:u" '$4 == event && $1 !~ /summary/ { sum += $2 }
			END { printf "%.0f", sum }' rows)
		once=$(awk -F, -v event="r$code:u" '$4 == event && $1 ~ /summary/ { print $2 }' rows)
		note "r$code:u: serve $served, stat -I $printed, scaled once $once"
		check_near "$served" "$once" 4 "serve's r$code:u"
		check_near "$printed" "$once" 4 "stat's r$code:u"
		sum=$((sum + $(as_work "$served" "$code")))
	done
	check_near $((sum / 3)) 100000000 15 'user instructions'
	# Only until an event has first had a counter.
	check_ge "$(grep -c ' a$' frames)" 200
	check_le "$(grep -c '?' frames)" 20
}

# The timer interrupts of 400 ms of work.
busy_interrupts() {
	before=$(interrupts LOC: 0)
	work join a loop 400000000
	echo $(($(interrupts LOC: 0) - before))
}

test_turns_are_long_while_every_run_is_seldom_read() {
	cg_make a
	stat_start clock -a -e cpu-clock
	ticks=$(busy_interrupts)
	# An earlier case may have made a cgroup just now.
	sleep 2
	stat_start rows -x, -I 10000 -a -e $EVENTS --for-each-cgroup a
	check_range $(($(busy_interrupts) - ticks)) 14 28 'long turns'
	cg_make new
	check_range $(($(busy_interrupts) - ticks)) 80 120 'turns while a cgroup is new'
	sleep 2
	stat_start other -a -e $EVENTS
	check_range $(($(busy_interrupts) - ticks)) 80 120 'turns beside a run that may end at any time'
	stop other
	stop rows
	stop clock
	for code in $FIRSTS; do
		check_near "$(as_work "$(csv_sum rows "r$code:u" a)" "$code")" 1200000000 5 "r$code:u"
	done
}

test_jobs_shorter_than_a_turn() {
	cg_make jobs
	serve -e $EVENTS
	for job in $(seq 150); do
		work mkdir "jobs/$job" join "jobs/$job" loop 500000 join / rmdir "jobs/$job"
	done
	get_page
	for code in $FIRSTS; do
		grep "event=\"r$code:u\",id=\"/jobs/" page >samples
		sum=$(awk '/_total/ { sum += $2 } END { printf "%.0f", sum }' samples)
		note "r$code:u: $(as_work "$sum" "$code"); $(grep -c '_ratio.* 0$' samples) had no counter"
		check_ge "$(grep -c '_ratio.* 0$' samples)" 30 'jobs without a counter'
		check_eq "$(grep -c '_total.* [1-9][0-9]*$' samples)" 150 'jobs that did something'
		check_eq "$sum" "$(total "r$code:u" /jobs)"
		check_near "$(as_work "$sum" "$code")" 75000000 2
	done
}

test_an_event_that_never_has_a_counter_has_no_total() {
	cg_make a idle
	serve -e '{r11,r12,r13,r14,r15},page-faults'
	work join a faults 100 join /
	get_page
	check_eq "$(total r11 /a),$(ratio r11 /a)" ,0
	check_eq "$(total r11 /idle),$(ratio r11 /idle)" 0,
	check_range "$(total page-faults /a)" 100 120
}
