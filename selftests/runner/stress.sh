# SPDX-License-Identifier: GPL-2.0
# A minute of "make stress". On the debug kernel a single round takes longer than that.
# needs: timeout=1000

test_one_minute() {
	check "$TOP/selftests/stress/run" --seconds 60 --seed 1 --kernel 6.1 >out
	note "$(tail -n 1 out)"
}
