# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034 # the variables are for the tests
#
# What differs between the emulated PMUs, for tests that run on each:
#
#   DRIVER   arm, intel or amd
#   INSN     a raw event that counts instructions
#   CPI      the cycles of an instruction
#   GENERAL  the general counters that are free; AMD's NMI watchdog has a sixth

if [ "$(uname -m)" = aarch64 ]; then
	DRIVER=arm INSN=r08 CPI=1 GENERAL=6
elif grep -q AuthenticAMD /proc/cpuinfo; then
	DRIVER=amd INSN=r01 CPI=2 GENERAL=5
else
	DRIVER=intel INSN=r01 CPI=2 GENERAL=4
	! grep -q '^model.*: 106$' /proc/cpuinfo || GENERAL=8
fi

# raw_events N [FIRST [MODIFIER]]: a list of that many events that each need a general
# counter, from r21 unless another hex number is given. On Arm they count nothing.
raw_events() {
	for _number in $(seq $((0x${2:-21})) $((0x${2:-21} + $1 - 1))); do
		printf 'r%x%s\n' "$_number" "${3:+:$3}"
	done | paste -sd,
}
