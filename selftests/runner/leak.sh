# SPDX-License-Identifier: GPL-2.0
# run-vm passes no debug guest that leaked.
# needs: slow

test_leak() {
	check_error 'leaked memory' "$TOP/selftests/run-vm" --icount --kernel debug -- \
		'insmod /cgperf_faulty.ko fault=leak'
}
