# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154 # it shares variables with rounds
#
# What happens to the machine under the module. Each actor takes one step a call.
# They get in each other's way, so a step may fail: only one that works is a deed.

MACHINE='change_cgroups run_tasks move_and_kill hotplug hog compete throttle'
MACHINE_DEEDS='mkdir rmdir churn fork move kill offline hog perf throttle'

set_up_machine() {
	insmod /cgperf_testpmu.ko && prepare_perf && cg_make s/a s/b &&
		echo +cpu >"$CG/cgroup.subtree_control" &&
		read -r TESTPMU </sys/bus/event_source/devices/testpmu/type
}

# Set $cgroup to one of 14 that come and go, or one of the two that stay.
pick_cgroup() {
	pick s/a s/b
	cgroup=$pick
	pick '' /0 /1 /2 /0/0 /0/1 /1/0 /0/0/0
	cgroup=$cgroup$pick
}

# pick_events N: set $events to N hardware events of this round's PMU, or software ones.
pick_events() {
	events='' pmu=cpu
	[ ! -s pmu.name ] || read -r pmu <pmu.name
	for _ in $(seq "$1"); do
		if [ "$pmu" = testpmu ]; then
			pick testpmu/one/ testpmu/ten/ testpmu/picky/ testpmu/event=2/ \
				testpmu/event=3/ testpmu/event=5/ minor-faults
		else
			pick cycles cycles:u cycles:k r23 r24 r3c r23:u r24:k r3c:u minor-faults
		fi
		events=${events:+$events,}$pick
	done
}

change_cgroups() {
	pick_cgroup
	case $cgroup in
	s/?) work churn "$cgroup/brief" 8 20 && did churn ;;
	*) if [ -d "$CG/$cgroup" ]; then rmdir "$CG/$cgroup" && did rmdir
	   else cg_make "$cgroup" && did mkdir; fi ;;
	esac 2>/dev/null
	nap 300
}

run_tasks() {
	pick_cgroup
	pick "join $cgroup threads 3 [ repeat 20 [ faults 10 sleep 10 ] ]" \
		"join $cgroup short-threads 10 [ name brief faults 5 ]" \
		"repeat 5 [ clone-into $cgroup [ faults 20 ] ]" \
		"join $cgroup fork [ spin 50 ] fork [ sleep 500 ] wait" \
		"pingpong s/a,s/b 100"
	# shellcheck disable=SC2086 # a list of words
	(set -f && work $pick) >/dev/null 2>&1 && did fork
	nap 200
}

move_and_kill() {
	work threads 2 [ repeat forever [ faults 20 sleep 20 ] ] &
	for _ in 1 2 3 4 5 6; do
		pick_cgroup
		echo $! >"$CG/$cgroup/cgroup.procs" && did move
		nap 300
	done 2>/dev/null
	kill -KILL $! && did kill
	wait $! 2>/dev/null
}

hotplug() {
	roll 4
	online=/sys/devices/system/cpu/cpu$roll/online
	{ echo 0 >"$online"; } 2>/dev/null && did offline
	nap 1500
	retry 100 echo 1 >"$online"
	nap 3000
}

hog() {
	pick 1 50 99
	roll 700
	work fifo "$pick" join s/b spin "$roll" 2>/dev/null && did hog
	nap 6000
}

# A quota for all the cgroups that the other actors use.
throttle() {
	echo '50000 100000' >"$CG/s/cpu.max" && did throttle
	nap 3000
	echo max >"$CG/s/cpu.max"
	nap 3000
}

# Pinned and flexible, on CPUs and on cgroups.
compete() {
	pick_events 3
	pick "$events" "{$events}" "{$events}:D" "$events -G s/a"
	roll 3
	# shellcheck disable=SC2086 # a list of words
	perf stat -a -e $pick -- sleep $((roll + 1)) >/dev/null 2>&1 && did perf
	nap 2000
}
