# SPDX-License-Identifier: GPL-2.0
# run-vm passes no guest that leaked, if its kernel has kmemleak.
# needs: slow

# Given as a directory, like a user's own tree, in which kmemleak is off by default.
test_leak() {
	tree=$(with_cache debug_kernel)
	check_error 'leaked memory' "$TOP/selftests/run-vm" --icount --kernel "$tree" -- \
		'insmod /cgperf_faulty.ko fault=leak'
}
