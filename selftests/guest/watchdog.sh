# SPDX-License-Identifier: GPL-2.0
# What the tool says and does when the NMI watchdog holds one of an x86 PMU's counters.
# needs: x86_64 pmu package=util-linux:setpriv

# shellcheck source=selftests/lib/serve.sh
. /selftests/lib/serve.sh

WATCHDOG=/proc/sys/kernel/nmi_watchdog
ADVICE='the NMI watchdog holds a counter'

# Sets $full to events that need every counter, the watchdog's too. On Intel that is
# the fixed counter for cycles.
set_up() {
	check_eq "$(cat $WATCHDOG)" 1 nmi_watchdog
	if grep -q GenuineIntel /proc/cpuinfo; then
		general=4 full=cycles,r21,r22,r23,r24
	else
		general=6 full=cycles,r21,r22,r23,r24,r25
	fi
	cg_make a
}

# count EVENTS: leaves stat's rows in "rows", its warnings in "rows.err", and the status in "report".
count() {
	stat_start rows -x, -a -e "$1" --for-each-cgroup a
	work join a spin 100
	cgperf status >report
	stop rows
}

test_the_advice_works() {
	set_up
	count "{$full}"
	check_eq "$(csv rows r21 a)" '<not counted>'
	check_contains "$(cat rows.err)" "$ADVICE"
	check_contains "$(grep -A1 'counters at once' report)" "$ADVICE"

	sh -c "$(grep "$ADVICE" rows.err | cut -d"'" -f2)"
	count "{$full}"
	echo 1 >$WATCHDOG
	check_ge "$(csv rows r21 a percent)" 99
	check_silent cat rows.err
}

test_no_advice_when_it_is_off() {
	set_up
	echo 0 >$WATCHDOG
	count "{$full,r26}"
	echo 1 >$WATCHDOG
	check_contains "$(cat rows.err)" 'was not counted'
	check_contains "$(cat report)" 'counters at once'
	check_status 1 grep watchdog rows.err report
}

test_no_advice_for_groups_that_take_turns() {
	set_up
	count "$full"
	check_contains "$(cat report)" 'takes turns'
	check_status 1 grep -E 'watchdog|other users' rows.err report
	check_eq "$(awk '$1 == 0 { print $8 }' report)" 1 'counters of others'
}

test_a_weak_group_is_split_only_if_it_must_be() {
	set_up
	count "{$full}:W"
	check_range "$(csv rows r21 a percent)" 30 99
	check_status 1 grep -F '{' report

	count "{${full%,*}}:W"
	check_match "$(cat report)" '\{cycles,.*\}'
	echo 0 >$WATCHDOG
	count "{$full}:W"
	echo 1 >$WATCHDOG
	check_match "$(cat report)" '\{cycles,.*\}'
	check_ge "$(csv rows r21 a percent)" 99
}

# The exporter can no longer ask the driver when its tree is made again.
test_the_exporters_weak_groups_in_a_later_session() {
	set_up
	echo 3 >/proc/sys/kernel/perf_event_paranoid
	serve --tree a -e "{$full}:W,{r31,r32}:W,{r41,r42,r43,r44,r45,r46,r47}:W"
	check_eq "$(cgperf status | grep -o '{.*}')" '{r31,r32}'

	echo 0 >$WATCHDOG
	rmdir "$CG/a"
	get_page
	cg_make a
	wait_for sh -c 'cgperf status | grep -qF "{cycles,"'
	sleep 1
	check_eq "$(cgperf status | grep -o '{.*}' | xargs)" "{$full} {r31,r32}"
}

test_weak_groups_and_metrics_with_cap_perfmon() {
	set_up
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	set -- /usr/local/bin/setpriv --bounding-set -all,+perfmon cgperf stat -x, --log-fd 1 --tree a
	"$@" -e "{$full}:W" -- work join a spin 300 join / >rows
	check_range "$(csv rows r21 a percent)" 30 99
	"$@" -e "{${full%,*}}:W,{r31,r32}" -- work join a spin 300 join / >rows
	check_range "$(csv rows r21 a percent)" 20 80
	check_eq "$(csv rows r21 a runtime)" "$(csv rows cycles a runtime)"

	echo '[{"MetricName": "wide", "MetricExpr": "r22 / r21 + 0 * (r23 + r24 + r25 + r26 + r27)"}]' >wide.json
	"$@" --metric-file wide.json -M wide --metric-only -- work join a spin 500 join / >rows
	check_range "$(sed -n 's/^a,\(.*\),$/\1/p' rows)" 0.5 2
}

test_status_and_list() {
	set_up
	check_match "$(cgperf status)" "^cpu +4 +$general  all\$"
	check_match "$(cgperf list pmu)" '^  cpu/instructions/'

	cgperf list --raw-dump hw cache pmu | paste -sd, >events
	cgperf stat -x, -o rows -a -e "$(cat events)" -- work spin 300
	check_ge "$(grep -c '^[0-9]' rows)" 15
	check_status 1 grep 'not supported' rows
}
