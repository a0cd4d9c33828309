# SPDX-License-Identifier: GPL-2.0
# A minute of the stress test on each x86 driver.
# needs: slow timeout=1800

stress() {
	check "$TOP/selftests/stress/run" --seconds 60 --seed 1 "$@" >out
	note "$(tail -n 1 out)"
}

test_intel() {
	stress --pmu intel --kernel 6.1
}

test_amd() {
	stress --pmu amd --kernel 6.12
}
