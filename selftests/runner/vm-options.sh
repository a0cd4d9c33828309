# SPDX-License-Identifier: GPL-2.0
# run-vm refuses a guest that it cannot boot as asked, and starts none.

vm() {
	"$TOP/selftests/run-vm" --arch arm64 --icount --timeout 1 "$@" -- true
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

test_a_guest_that_would_hang() {
	mkdir -p tree/include/config
	echo 6.1.170+ >tree/include/config/kernel.release
	for kernel in 6.1 rt tree; do
		check_error 'hangs in starting a second CPU' vm --arch x86_64 --kernel $kernel --smp 2
	done
	check_error 'hangs in starting a second CPU' vm --arch x86_64 --pmu amd --smp 4
	check_error 'hangs in starting a second CPU' "$TOP/selftests/run-vm" --pmu kvm-guest --smp 2 \
		--timeout 1 -- true
	echo 6.12.0 >tree/include/config/kernel.release
	check_error 'build that kernel' vm --arch x86_64 --kernel tree --smp 2
}

test_more_cpus_than_the_kernel_has() {
	mkdir tree
	echo CONFIG_NR_CPUS=4 >tree/.config
	check_error CONFIG_NR_CPUS=4 vm --kernel tree --smp 5
	check_error 'build that kernel' vm --kernel tree --smp 4
}
