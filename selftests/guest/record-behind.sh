# SPDX-License-Identifier: GPL-2.0
# cgperf record --behind keeps what ran while a cgroup waited for that CPU.
# needs: module icount not=debug timeout=300

# shellcheck source=selftests/lib/off-cpu.sh
. /selftests/lib/off-cpu.sh

test_the_code_in_the_way_is_not_the_hottest() {
	cg_make noisy victim
	behind victim jostle 15
	share=$(percent_of "$(in_the_way noisy ';f(;|$)')" "$(in_the_way noisy)")
	note "f has $share% of $(in_the_way noisy) ms; delays has $(pair victim noisy) ms"
	check_ge "$share" 95
	check_near "$(in_the_way noisy)" "$(pair victim noisy)" 5
	check_near "$(in_the_way noisy)" 75 10
	check_contains "$(cgperf report)" 'in the way of victim in'
}
