# SPDX-License-Identifier: GPL-2.0
# How stat starts, ends and fails.
# needs: x86_64

# one_line STATUS TEXT COMMAND...
one_line() {
	wanted=$1 text=$2
	shift 2
	check_status "$wanted" "$@" 2>err
	check_contains "$(cat err)" "$text"
	check_eq "$(wc -l <err)" 1 "lines in: $(cat err)"
}

has_rows() {
	[ "$(grep -c ,cs, "$1")" -ge "${2:-1}" ]
}

test_a_missing_module_and_a_later_protocol() {
	wait_for unload cgperf
	one_line 255 "not loaded: run 'modprobe cgperf'" cgperf stat -a true
	check_contains "$(cgperf stat --help)" "Usage: cgperf stat"
	check_match "$(cgperf --version)" '^cgperf [0-9]'
	insmod /cgperf_future.ko
	cgperf stat -a true 2>later || :
	rmmod cgperf_future
	check_match "$(cat later)" "^cgperf: .*protocol version 2 .*use a tool and a module of one release"
	check_eq "$(wc -l <later)" 1
}

test_unknown_events_and_cgroups() {
	cg_make a
	echo precious >old
	one_line 129 "did you mean 'page-faults'" cgperf stat -a -e page-fualts true
	one_line 255 "no cgroup 'b'; name a directory under $CG" cgperf stat -o old -a -e cs -G b touch ran
	one_line 255 "no cgroup 'b'" cgperf stat -a --for-each-cgroup b touch ran
	one_line 255 "no cgroup 'a/cgroup.procs'" cgperf stat --tree a/cgroup.procs touch ran
	one_line 255 "no cgroup matches '^b'" cgperf stat -a --for-each-cgroup ^b touch ran
	one_line 255 "bad pattern 'a['" cgperf stat -a --for-each-cgroup 'a[' touch ran
	one_line 255 "a group counts in one cgroup" cgperf stat -a -e '{cs,faults}' -G a,/ touch ran
	one_line 255 "CPU" cgperf stat -C 999 touch ran
	one_line 255 "choose metrics with -M" cgperf stat -a -e cs --metric-only touch ran
	check_not test -e ran
	check_eq "$(cat old)" precious

	# As in perf, the others count. The message must not break the rows around it.
	cgperf stat -x, -a -e cs --for-each-cgroup b,a true 2>rows
	check_match "$(cat rows)" "^# cgperf: no cgroup 'b'"
	check_eq "$(csv rows cs a)" 0
	cgperf stat -j -a -e cs --for-each-cgroup b,a true 2>rows
	check_eq "$(grep -c '^{.*}$' rows) $(wc -l <rows)" "2 2"
}

test_what_the_machine_lacks_is_not_supported_and_the_rest_counts() {
	cg_make a
	cgperf stat -x, -o rows -a -e 'cycles,{instructions,faults},cpu-clock' -G a -- work join a faults 500
	check_eq "$(csv rows cycles a)" "<not supported>"
	check_eq "$(csv rows instructions a)" "<not supported>"
	check_range "$(csv rows faults a)" 500 550
	check_ge "$(csv rows cpu-clock a)" 0.01
	cgperf stat -x, -o rows -e cycles --tree a true
	check_eq "$(csv rows cycles a)" "<not supported>"
}

test_exit_statuses() {
	check_status 7 cgperf stat -o rows -a sh -c 'exit 7'
	# shellcheck disable=SC2016 # for the command to expand
	one_line 137 "Killed" cgperf stat -o rows -a sh -c 'kill -KILL $$'
	one_line 255 "cannot run 'nosuch': No such file" cgperf stat -a nosuch
	check_status 0 cgperf stat -o rows -a --timeout 10 sleep 1000
	check_not pidof sleep
	# shellcheck disable=SC2016 # likewise
	check_status 3 cgperf stat -x, -o rows -a -e cs -I 1 --interval-count 2 sh -c \
		'until [ "$(grep -c ,cs, rows)" = 2 ]; do :; done; usleep 20000; exit 3'
	check_eq "$(grep -c ,cs, rows)" 2
}

test_a_signal_ends_the_count_and_prints_it() {
	for signal in INT TERM; do
		rm -f rows
		cgperf stat -x, -o rows -e cs -I 10 --summary &
		wait_for test -e rows
		wait_for has_rows rows
		kill -$signal $!
		check_status 0 wait $!
		check_match "$(cat rows)" '^summary,[0-9]+,,cs,'
	done
	stat_start rows -x, -a -e cs
	kill -INT "$(cat rows.pid)"
	check_status 130 wait "$(cat rows.pid)"
	check has_rows rows
}

test_the_command_inherits_nothing_of_ours() {
	describe='ls /proc/self/fd; grep "^Sig[BI]" /proc/self/status'
	check_eq "$(cgperf stat -o rows -a sh -c "$describe")" "$(sh -c "$describe")"
}

test_output_files() {
	cgperf stat -x, -a -e cs -o rows true
	cgperf stat -x, -a -e cs -o rows --append true
	check_eq "$(grep -c '^# started on ' rows) $(grep -c ,cs, rows)" "2 2"
	cgperf stat -j -a -e cs -o rows --bpf-counters true
	check_eq "$(wc -l <rows)" 1
	check_eq "$(cgperf stat -x, -a -e cs --log-fd 5 echo hello 5>rows 2>&1)" hello
	check has_rows rows
	one_line 255 "--log-fd 77 is not open" cgperf stat -a --log-fd 77 true
	one_line 255 "cannot open no/such" cgperf stat -a -o no/such true
}

test_a_full_disk_or_a_closed_pipe_is_an_error() {
	one_line 255 "cannot write to /dev/full: No space" cgperf stat -j -a -o /dev/full true
	{ cgperf stat -x, -a -I 10 --log-fd 1 sleep 1000 2>err || echo $? >status; } | head -n 1 >rows
	check_eq "$(cat status)" 255
	check_contains "$(cat err)" "Broken pipe"
	check_not pidof sleep
}

test_a_stalled_reader_does_not_make_it_deaf() {
	mkfifo pipe
	exec 7<>pipe
	cgperf stat -j -a -A -ddd -I 1 --log-fd 7 2>err &
	wait_for grep -q poll /proc/$!/wchan
	kill $!
	check_status 255 wait $!
	check_contains "$(cat err)" "cannot write to"
}

# The reader stays on the other CPU, and nothing can preempt the spinner but its throttling.
test_a_task_that_never_leaves_its_cpu_shows_in_every_interval() {
	cg_make a
	work cpu 1 fifo 90 join a spin forever &
	wait_for cg_populated a
	taskset 1 cgperf stat -x, -o rows -e cpu-clock,cs -G a -I 100 --interval-count 5
	kill $!
	csv rows cpu-clock a >clocks
	check_eq "$(wc -l <clocks)" 5
	while read -r clock; do
		check_ge "$clock" 0.01
	done <clocks
	check_match "$(csv rows cs a)" '^0$' "switches in each interval"
}
