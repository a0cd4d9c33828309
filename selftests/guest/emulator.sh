# SPDX-License-Identifier: GPL-2.0
# An x86 guest is kept from QEMU's own faults.
# needs: model=x86_64 model=intel icount

# Only the QEMU with a PMU is patched.
test_cmpxchg16b_is_right_or_not_offered() {
	if [ -e /sys/bus/event_source/devices/cpu ]; then
		check grep -qw cx16 /proc/cpuinfo
		check_eq "$(cmpxchg-flags)" 0 'the high bits of EFLAGS'
	else
		check_not grep -qw cx16 /proc/cpuinfo
	fi
}
