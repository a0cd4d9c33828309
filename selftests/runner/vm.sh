# SPDX-License-Identifier: GPL-2.0
# run-vm passes on what a command did, and passes no guest that came to harm.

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

test_bad_options() {
	check_error 'x86_64 or arm64' vm --arch riscv
	check_error 'or a directory' vm --kernel 5.4
	check_error 'build that kernel' vm --kernel .
	check_error 'not a file' vm --copy nothing
	check_error 'cannot go with --kvm' vm --kvm
	check_error '1 to 64 CPUs' vm --smp 65
	check_error 'takes one of' vm --pmu pentium
	check_error 'is for x86_64' vm --pmu intel
}
