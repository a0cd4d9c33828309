# SPDX-License-Identifier: GPL-2.0
# run-vm passes on what a command did, and passes no guest that came to harm.
# needs: slow

# With --icount, waiting costs no real time.
vm() {
	"$TOP/selftests/run-vm" --arch arm64 --icount "$@"
}

test_bytes_and_status() {
	head -c 1000000 /dev/urandom >bytes
	check_status 42 vm --copy bytes -- 'sleep 1000 & cat /usr/local/bin/bytes
		printf "a\r\nb" >/dev/stderr; exit 42' >out 2>err
	check cmp bytes out
	check_eq "$(grep -v '^run-vm: ' err)" "$(printf 'a\r\nb')"
}

test_time_out() {
	check_status 124 vm --timeout 1 -- 'work spin forever' 2>err
	check grep 'timed out after 1 ' err
}

test_kernel_warning() {
	check_status 125 vm -- 'insmod /cgperf_faulty.ko fault=warn' 2>err
	check grep 'WARNING:.*faulty' err
}

test_module_that_will_not_unload() {
	check_error 'cgperf_faulty will not unload' vm -- 'insmod /cgperf_faulty.ko fault=pin'
}

test_silent_end() {
	check_error 'without reporting a status' vm -- 'poweroff -f'
}

test_a_failed_case_leaves_no_setting_behind() {
	printf '%s() { %s; }\n' test_first 'echo -1 >/proc/sys/kernel/sched_rt_runtime_us; false' \
		test_second 'check grep -qx 950000 /proc/sys/kernel/sched_rt_runtime_us' >two.sh
	vm --copy two.sh -- '/selftests/lib/run-cases /usr/local/bin/two.sh' >out
	check_eq "$(grep -E '^(not )?ok' out | xargs)" 'not ok 1 - first ok 2 - second'
}
