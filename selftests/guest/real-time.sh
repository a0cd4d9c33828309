# SPDX-License-Identifier: GPL-2.0
# The module beside real-time tasks that never yield their CPU.
# Later kernels give starved tasks some time, so a hog cannot hold up kthreadd there.
# needs: smp=4 only=6.1 timeout=240 package=util-linux:chrt

# hog CPU PRIORITY: until it is killed; its pid is in $hog.
hog() {
	cg_make hog
	work cpu "$1" fifo "$2" join hog spin 60000 &
	hog=$!
	wait_for cg_populated hog
}

# For a hog of priority 1 on CPU 2. Once ksoftirqd has been woken, 6.1 leaves softirqs
# to it. If it then starves, no RCU grace period ends, and no module at all can unload.
throttling_off() {
	promote_softirqs 2 2
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
}

throttling_on() {
	echo 950000 >/proc/sys/kernel/sched_rt_runtime_us
	promote_softirqs 2 0
}

# close_and_unload_on CPU, while a hog outranks the module's thread on CPU 2.
close_and_unload_on() {
	insmod /cgperf_testpmu.ko counters=1
	keep_to_cpu 0
	stat_start rows -x, -C 2 -e testpmu/event=1/,testpmu/event=2/
	hog 2 60
	taskset -p $((1 << $1)) "$(cat rows.pid)" >/dev/null
	stop rows
	check cg_populated hog
	wait_for taskset $((1 << $1)) rmmod cgperf
	check cg_populated hog
}

test_a_hog_blocks_neither_close_nor_unload() {
	close_and_unload_on 0
}

# Throttling gives ordinary tasks a twentieth of that CPU, and real-time threads none.
test_close_and_unload_on_the_hogs_own_cpu() {
	close_and_unload_on 2
}

# The thread sleeps, and the scheduler would wake it where it last ran.
test_close_beside_a_hog_on_an_isolated_cpu() {
	echo +cpuset >"$CG/cgroup.subtree_control"
	cg_make hog
	echo 2 >"$CG/hog/cpuset.cpus"
	echo isolated >"$CG/hog/cpuset.cpus.partition"
	insmod /cgperf_testpmu.ko
	stat_start rows -x, -C 2 -e testpmu/event=1/
	throttling_off
	work join hog fifo 1 spin 30000 &
	wait_for grep -q '^policy.* 1$' /proc/$!/sched
	stop rows
	wait_for unload cgperf
	throttling_on
	echo -cpuset >"$CG/cgroup.subtree_control"
	check cg_populated hog
}

# The hog starves its CPU's ksoftirqd sooner or later, and then no RCU grace period ends.
test_runs_end_beside_a_hog_on_a_cpu_that_is_left_out() {
	keep_to_cpu 0
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	# Or a timer could take the kernel's own work to the hog's CPU: see the next case.
	echo 0 >/proc/sys/kernel/timer_migration
	hog 2 99
	for _ in $(seq 12); do
		cgperf stat -C 0 -e page-faults -x, -o rows -- true
		sleep 0.5
	done
	# The hog ends by itself in time, and only so would a run that had stuck.
	check cg_populated hog
	kill "$hog"
	echo 1 >/proc/sys/kernel/timer_migration
	echo 950000 >/proc/sys/kernel/sched_rt_runtime_us
	check_ge "$(csv rows page-faults)" 1
}

# A run that ends on the hog's CPU leaves the work of a grace period there.
test_a_start_that_waits_for_the_tracepoints_can_be_killed() {
	keep_to_cpu 0
	throttling_off
	hog 2 1
	chrt -f 2 taskset 4 cgperf stat -C 0 -e cs -o rows -- true
	cgperf stat -C 0 -e cs -o rows -- true &
	wait_for grep -q cgperf_probes_register /proc/$!/stack
	sleep 1
	kill -KILL $!
	check_status 137 wait $!
	check cg_populated hog
	kill "$hog"
	throttling_on
	check cgperf stat -C 0 -e cs -o rows -- true
}

waits_for_a_thread() {
	grep -q kthread_create "/proc/$1/stack"
}

# With kthreadd held up, a start waits after it has passed over the offline CPU.
test_a_cpu_that_comes_online_during_a_start() {
	cg_make a
	keep_to_cpu 0
	insmod /cgperf_testpmu.ko
	echo 0 >/sys/devices/system/cpu/cpu1/online
	throttling_off
	taskset -p 4 2 >/dev/null
	hog 2 1
	cgperf stat -x, -o rows -C 1,2 -e page-faults,testpmu/one/ -G a,a -- \
		work sleep 1000 cpu 1 join a faults 1000 join / &
	wait_for waits_for_a_thread $!
	# Its later steps may need kthreadd too.
	echo 1 >/sys/devices/system/cpu/cpu1/online &
	sleep 1
	kill "$hog"
	taskset -p f 2 >/dev/null
	throttling_on
	wait
	check_range "$(csv rows page-faults a)" 1000 1010
}

# As above, one start waits for kthreadd, under a lock that the next needs.
test_a_run_that_waits_for_another_can_be_killed_or_end() {
	keep_to_cpu 0
	insmod /cgperf_testpmu.ko
	stat_start older -C 0 -e cs
	throttling_off
	taskset -p 4 2 >/dev/null
	hog 2 1
	cgperf stat -o rows -C 1 -e testpmu/one/ -- true &
	wait_for waits_for_a_thread $!
	cgperf stat -o rows -C 0 -e cs -- true &
	wait_for grep -q open_doit /proc/$!/stack
	kill -KILL $!
	check_status 137 wait $!
	stop older
	check cg_populated hog
	kill "$hog"
	taskset -p f 2 >/dev/null
	throttling_on
	wait
	wait_for grep -qx 0 /sys/module/cgperf/refcnt
}
