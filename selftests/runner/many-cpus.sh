# SPDX-License-Identifier: GPL-2.0
# run-vm boots 64 CPUs, and cgperf counts on each.
# needs: slow timeout=1800

counts_on_all() {
	check "$TOP/selftests/run-vm" --arch "$1" --smp 64 --timeout 900 -- \
		'cgperf stat -x, -a -A -e cpu-clock -- true 2>&1' >rows
	check_eq "$(grep -c '^CPU[0-9]*,[0-9.]*[1-9][0-9.]*,msec,cpu-clock,' rows)" 64
}

test_x86_64() { counts_on_all x86_64; }
test_arm64() { counts_on_all arm64; }
