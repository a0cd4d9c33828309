# SPDX-License-Identifier: GPL-2.0
# Thousands of cgroups: what stat takes in instructions, descriptors and system calls.
# needs: arm64 icount only=6.1 timeout=600

EVENTS=cycles,instructions,instructions:u,instructions:k

# The guest's instructions are its busy nanoseconds. With PREEMPT_RT, stat sleeps too.
now() {
	awk '/^now at/ { now = $3 } $1 == ".idle_sleeptime" { printf "%.0f\n", now - $3; exit }' \
		/proc/timer_list
}

# cost OPTION...: the instructions from start to exit, with few descriptors allowed.
cost() {
	began=$(now)
	# shellcheck disable=SC3045 # busybox has it
	(ulimit -n 64 && exec cgperf stat -x, -o rows -a -e $EVENTS "$@") || fail "stat $*"
	echo $(($(now) - began))
}

# The sleep lets stat close the pipe through which it starts the command.
descriptors() {
	# shellcheck disable=SC2016 # for the command to expand
	cgperf stat -o /dev/null -a -e $EVENTS "$@" sh -c 'sleep 1; ls /proc/$PPID/fd | wc -l'
}

check_rounds_cost_the_same() {
	for _ in $(seq 20); do
		cost --tree p/small true >>rounds
	done
	check_eq "$(wc -l <rounds)" 20
	sort -n rounds >sorted
	check_near "$(tail -n 1 sorted)" "$(head -n 1 sorted)" 25 "the slowest round"
	note "20 rounds at 1,000 cgroups: $(head -n 1 sorted) to $(tail -n 1 sorted) instructions"
}

# 500 go after the first of ten reads. Listing or opening them would take thousands of calls.
check_reads_leave_the_file_system_alone() {
	cgperf stat -x, -o calls -a -e 'syscalls:sys_enter_getdents*,syscalls:sys_enter_*stat*' \
		-e syscalls:sys_enter_openat -G tool -- sh -c "echo 0 >$CG/tool/cgroup.procs
		exec cgperf stat -x, -o rows -e cs --tree p --depth 1 -I 500 --interval-count 10 -- \
			work join / sleep 700 rmdirs p/small/c 500 sleep 5000"
	check_eq "$(grep -c ,cs,p, rows)" 10
	check_range "$(awk -F, '{ sum += $1 } END { print sum }' calls)" 1 150 "file system calls"
}

# One case, since making the cgroups is most of its time.
test_ten_thousand_cgroups() {
	cg_make tool p/small p/rest
	work mkdirs p/small/c 1000
	check_rounds_cost_the_same
	small=$(head -n 1 sorted)
	small_list=$(cost --for-each-cgroup ^p/ true)

	work mkdirs p/rest/c 9000
	large=$(cost --tree p -- work join p/rest/c8999 loop 1000000 join /)
	check_eq "$(wc -l <rows)" $((2 + 4 * 10003))
	tail -n 5000 rows | grep -F c8999 >busy
	check_near "$(csv busy instructions:u p/rest/c8999)" 1000000 1
	large_list=$(cost --for-each-cgroup ^p/ true)
	check_eq "$(wc -l <rows)" $((2 + 4 * 10002))
	note "start to exit, --tree: $small instructions for 1,000, $large for 10,000"
	note "start to exit, --for-each-cgroup: $small_list for 1,000, $large_list for 10,000"
	# A tenth above what they take on arm64 with Linux 6.1.
	check_le "$large" 128000000
	check_le "$large" $((12 * small))
	check_le "$large_list" 324000000
	check_le "$large_list" $((12 * small_list))

	check_eq "$(descriptors --for-each-cgroup "$(seq 0 1999 | sed 's,^,p/rest/c,' | xargs | tr ' ' ,)")" \
		"$(descriptors --for-each-cgroup p,tool)"
	check_eq "$(descriptors --tree p --depth 0)" "$(descriptors --tree tool)"
	check_reads_leave_the_file_system_alone
	work rmdirs p/rest/c 9000
}
