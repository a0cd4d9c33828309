# SPDX-License-Identifier: GPL-2.0
# cgperf record on several CPUs, which may come and go. With three it gets a
# guest to itself, in which no controller has been enabled yet.
# needs: smp=3 not=debug timeout=400

# shellcheck source=selftests/lib/profile.sh
. /selftests/lib/profile.sh

ONLINE=/sys/devices/system/cpu/cpu1/online

events() { grep -c perf_event "/proc/$(cat rec.pid)/maps"; }
has_events() { [ "$(events)" = "$1" ]; }

test_no_controller_has_been_enabled() {
	cg_make a
	mount -o remount,bind,ro "$CG"
	cgperf record -e page-faults:u -- true 2>err || echo "status $?" >>err
	mount -o remount,bind,rw "$CG"
	[ ! -e cgperf.data ] || skip 'a controller has been enabled in this guest'
	check_match "$(tr '\n' ' ' <err)" 'would all name the root cgroup.* status 1'
	cgperf record -e page-faults:u -c 1 -- work join a faults 100
	check_range "$(hits a)" 100 105
	check_silent cat "$CG/cgroup.subtree_control"
	mount -o remount,bind,ro "$CG"
	cgperf record -e page-faults:u -o again -- true || :
	mount -o remount,bind,rw "$CG"
	check test -e again
}

test_code_that_was_mapped_on_another_cpu() {
	cg_make a
	cgperf record -e page-faults:u -c 1 -m 1024 -- sh -c 'for i in 1 2 3 4 5; do
		work cpu 0 fork [ cpu 1 join a faults 100 cpu 0 faults 100 ] wait; done'
	check_range "$(hits a 'faults$')" 1000 1010
}

test_a_cpu_that_comes_and_goes() {
	cg_make a
	echo 0 >$ONLINE
	start rec cgperf record -e page-faults:u -c 1 -m 1024
	check_eq "$(events)" 2
	for _ in 1 2; do
		echo 1 >$ONLINE
		wait_for has_events 3
		work cpu 1 join a faults 500
		echo 0 >$ONLINE
		wait_for has_events 2
	done
	stop rec
	check_range "$(hits a)" 1000 1010
}

# lacking MASK COMMAND...: as if those CPUs did not have the event.
lacking() {
	mask=$1
	shift
	LACKING=$mask LD_PRELOAD=/usr/hot/hybrid.so "$@"
}

test_cpus_that_lack_the_event_are_left_out() {
	cg_make a
	lacking 6 cgperf record -e page-faults:u -c 1 -m 1024 -- \
		taskset 2 work join a faults 300 cpu 0 faults 100 2>err
	check_match "$(cat err)" 'do not have page-faults:u, .* left out: 1-2$'
	# The program was mapped on a CPU that is left out.
	check_range "$(hits a 'faults$')" 100 105
	lacking 5 cgperf record -e page-faults:u -- true 2>err
	check_match "$(cat err)" 'left out: 0,2$'
	check_error 'does not have the event' lacking 7 cgperf record -e page-faults:u -- true
}

test_a_machine_without_branch_records() {
	[ ! -e /sys/bus/event_source/devices/cpu/caps/branches ] || skip 'this one has them'
	check_error 'this machine has no branch records' cgperf record -b -- touch ran
	check_error 'this machine has no branch records' cgperf record -j u -e cpu-clock -- touch ran
	check_not test -e ran
}

test_default_event() {
	cgperf record -F 100 -- true
	event=cycles
	[ "$(uname -m)" != x86_64 ] || [ -e /sys/bus/event_source/devices/cpu ] || event=cpu-clock
	check_contains "$(cgperf report)" "samples of $event (frequency 100)"
	[ $event = cycles ] || check_error 'does not have the event' cgperf record -e cycles -- true
}
