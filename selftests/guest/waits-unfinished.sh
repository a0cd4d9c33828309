# SPDX-License-Identifier: GPL-2.0
# A wait counts while it lasts, and once. N tasks that never sleep wait or run for N s in each second.
# needs: module smp=4 timeout=240

# shellcheck source=selftests/lib/delays.sh
. /selftests/lib/delays.sh

# check_intervals CGROUP TASKS: in each interval of the file "intervals", so many were waiting.
check_intervals() {
	awk -F, -v cgroup="$1" '$1 != end { began = end; end = $1 }
		$2 == cgroup && !seen[end]++ { printf "%.3f\n", $5 / 1e9 / (end - began) }' intervals >waiting
	note "$1: $(xargs <waiting)"
	check_eq "$(wc -l <waiting)" 2 intervals
	while read -r tasks; do
		check_near "$tasks" "$2" 5
	done <waiting
}

are_runnable() { [ "$(awk '$1 == "procs_running" { print $2 }' /proc/stat)" -gt "$1" ]; }

# It stays out of the kernel, where it could be preempted while it holds up RCU.
starve() {
	load starved cpu 2 name starved loop forever
	starved=$!
	load hog cpu 2 spin forever
	echo 1 >"$CG/p/starved/cpu.weight"
	echo 10000 >"$CG/p/hog/cpu.weight"
	keep_to_cpu 0
	echo 0 >"$CG/p/cgroup.freeze"
	sleep 0.1
}

test_a_starved_cgroup() {
	starve
	stat_start threads -x, -a --per-thread -e runqueue-wait --for-each-cgroup p/starved
	stat_start rows -x, -a -e '{cpu-clock,runqueue-wait}' --for-each-cgroup p/starved
	cgperf delays -x, -I 1000 --interval-count 2 >intervals
	stop rows
	stop threads
	check_intervals p/starved 1
	cut -d, -f2- intervals >pairs
	check_ge "$(pair p/starved p/hog)" 1900
	check_ge "$(csv rows runqueue-wait p/starved)" 1900
	# It may not even have got as far as to take its name.
	check_ge "$(grep -E "^(starved|work)-$starved," threads | cut -d, -f2)" 1900
}

# There are more than a CPU has room for at first. Their maker is real-time, so as not to wait for them.
test_a_crowd() {
	cg_make crowd
	keep_to_cpu 0
	work cpu 1 join crowd fifo 1 threads 1000 [ fifo 0 loop forever ] &
	wait_for are_runnable 1000
	cgperf delays -x, -I 1000 --interval-count 2 >intervals
	echo 1 >"$CG/crowd/cgroup.kill"
	check_intervals crowd 999
}

# Their pids are a power of two apart, so any table by pid has them in one place.
test_tasks_whose_pids_collide() {
	[ -e /proc/sys/kernel/ns_last_pid ] || skip 'this kernel does not let pids be chosen'
	cg_make p/a
	for cpu in 1 2 3; do
		load hog$cpu cpu $cpu spin forever
	done
	stat_start rows -x, -a -e runqueue-wait --for-each-cgroup p/a
	echo 0 >"$CG/p/cgroup.freeze"
	for pid in 9000 25384; do
		echo $pid >/proc/sys/kernel/ns_last_pid
		work clone-into p/a [ spin forever ] &
		# Any command that forks could take the child's pid.
		until [ -d /proc/$((pid + 2)) ] || [ ! -d /proc/$! ]; do :; done
	done
	thaw_for work cpu 0 repeat 40 [ shuffle p/a sleep 10 ]
	stop rows
	check_near "$(csv rows runqueue-wait p/a)" "$(ms "$(schedstat p/a 2)")" 2
}
