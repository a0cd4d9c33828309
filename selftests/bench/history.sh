# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154 # the variables are shared with measure and switch.sh
#
# What --history adds to the exporter, for 300 containers that all wait behind each other.

# The exporter's CPU time so far, in ns.
exporter_ns() {
	cat /proc/"$server"/task/*/schedstat | awk '{ sum += $1 } END { printf "%.0f\n", sum }'
}

# exporter_cost PERIODS: print its CPU time for each.
exporter_cost() {
	work align 10000 sleep 3000
	before=$(exporter_ns)
	sleep $(($1 * 10))
	echo $((($(exporter_ns) - before) / $1))
}

# The file is small, so that it is soon full, and each period then causes its part of the merging.
measure_history() {
	# shellcheck disable=SC2046,SC2086 # lists of words
	work $(printf 'fork [ join %s repeat forever [ align 10000 sleep 5000 loop 30000 ] ] ' $containers)
	start_exporter
	sleep 10
	plain=$(exporter_cost 3)
	stop_exporter

	start_exporter --history history --history-size 1
	sleep 30
	size=$(wc -c <history)
	sleep 100
	sample history-size $((($(wc -c <history) - size) / 10))
	sleep 250
	sample history-cost $(($(exporter_cost 12) - plain))
	! grep -q history serve.err || fail "$(cat serve.err)"
	cgperf why -j --history history --at -40s --for 30s >answer
	# The first to wake may be the same each time.
	waited=$(grep -c '"web-.*"neighbour-ns" : [1-9]' answer) || :
	[ "$waited" -ge 299 ] || fail "did not count: $waited containers have waited"
}

case_history() {
	case " $tools " in *' cgperf '*) ;; *) return 0 ;; esac
	in_guest_of intel || return 0
	set_containers 300
	each_tool cgperf measure_history
	echo 1 >"$CG/${PREFIX}0/cgroup.kill"
}
