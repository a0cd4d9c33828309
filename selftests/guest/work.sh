# SPDX-License-Identifier: GPL-2.0
# The other tests trust "work". Here stock perf vouches for it.
# needs: pmu icount perf not=debug

# perf_count EVENT WORK...: what perf counts in the cgroup a.
perf_count() {
	event=$1
	shift
	prepare_perf
	cg_make a b
	start rows perf stat -x, -o rows -a -e "$event" -G a
	work "$@"
	stop rows
	csv rows "$event" a
}

test_faults() {
	check_range "$(perf_count page-faults faults 500 join a faults 10000)" 10000 10005
}

test_loop() {
	check_near "$(perf_count instructions:u join a loop 100000000 join /)" 100000000 0.01
}

test_threads_and_children() {
	check_range "$(perf_count page-faults join a threads 3 [ faults 1000 ] \
		short-threads 2 [ repeat 2 [ faults 500 ] ] join / \
		clone-into a [ faults 1000 ] fork [ join a faults 1000 ] wait)" 7000 7100
}

test_spin() {
	check_near "$(perf_count cpu-clock join a spin 50 sleep 500)" 50 5
}

test_alternate() {
	check_near "$(perf_count instructions:k join a alternate 4 40)" 20000000 10
}

test_pingpong() {
	check_near "$(perf_count context-switches pingpong a,b 5000 | tail -n 1)" 5000 1
	check_match "$(work pingpong a,b,a 100)" '^[1-9][0-9]* 300$'
}

test_cgroups() {
	work mkdir p mkdirs p/c 20 churn p/gone 5 10 rmdirs p/c 15
	check_eq "$(cd "$CG/p" && echo */)" 'c15/ c16/ c17/ c18/ c19/'
	check_error 'No such file' work join nowhere
	check_error 'unknown command' work dance
}
