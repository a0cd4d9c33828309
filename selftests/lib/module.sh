# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# Helpers for the guest tests of the module's own behaviour.

# check_conserved FILE: in "stat --audit --tree /", the rows add up to each counter's advance.
# Both sums come from the same reads, so a wrong read or owner needs another check.
check_conserved() {
	check_match "$(cat "$1")" '^# audit .* rows=[1-9]'
	# shellcheck disable=SC2016 # for awk
	check_silent awk '$2 == "audit" && substr($4, 6) "" != substr($5, 9)' "$1"
}

# below_root FILE EVENT: its sum over the rows of "stat -x, --self" but the root's own.
below_root() {
	awk -F, -v event="$2" '{
		for (i = 3; i < NF; i++)
			if ($i == event && $(i + 1) != "/")
				sum += $(i - 2)
	} END { print sum }' "$1"
}

# on_cpu COLUMN: that column of the first CPU's line in "cgperf status".
on_cpu() {
	cgperf status | awk -v name="$1" 'at { print $at; exit }
		$1 == "CPUS" { for (i = 1; i <= NF; i++) if ($i == name) at = i }'
}

# percent FILE EVENT CGROUP: the coverage.
percent() {
	csv "$1" "$2" "$3" percent
}

# repeated N WORD: a list for -G.
repeated() {
	yes "$2" | head -n "$1" | paste -sd,
}

# interrupts NAME CPU: how many of those that CPU has taken.
interrupts() {
	awk -v name="$1" -v cpu="$2" '$0 ~ name { print $(cpu + 2) }' /proc/interrupts
}

no_dying_below() {
	grep -qx 'nr_dying_descendants 0' "$CG/$1/cgroup.stat"
}

# intervals_pass FILE N: wait until "stat -I -x, -o FILE" has printed N more intervals.
intervals_pass() {
	_wanted=$(($(intervals_in "$1") + $2))
	wait_for has_intervals "$1" "$_wanted"
}

intervals_in() {
	awk -F, '/^ *[0-9]/ && $1 != last { last = $1; n++ } END { print n + 0 }' "$1"
}

has_intervals() {
	[ "$(intervals_in "$1")" -ge "$2" ]
}

suspend_and_resume() {
	if [ "$(uname -m)" = x86_64 ]; then
		echo +2 >/sys/class/rtc/rtc0/wakealarm
	else
		[ -e /sys/power/pm_test ] || skip 'this guest has nothing to wake it'
		echo 0 >/sys/module/suspend/parameters/pm_test_delay
		echo freezer >/sys/power/pm_test
	fi
	echo mem >/sys/power/state
}

# A test that needs a PMU of its own has another of these.
use_pmu() {
	reload_module "$@"
}

# for_each_way COMMAND...: with counters that move at the switch, and then by timer.
for_each_way() {
	for swap in on off; do
		use_pmu swap=$swap
		"$@"
	done
}

# table_kib: the memory of all CPUs' slot tables.
table_kib() {
	awk '/cgperf_table_alloc/ { sum += $2 } END { print sum / 1024 }' /proc/vmallocinfo
}

# players PREFIX N: a list for "work pingpong".
players() {
	seq 0 $(($2 - 1)) | sed "s|^|$1|" | paste -sd,
}
