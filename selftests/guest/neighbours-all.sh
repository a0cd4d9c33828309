# SPDX-License-Identifier: GPL-2.0
# Each kind of user of the PMU gets its share, whichever came first, with and without the watchdog.
# needs: module pmu each-driver icount perf only=6.1 slow timeout=1500

# shellcheck source=selftests/lib/neighbours.sh
. /selftests/lib/neighbours.sh

# A group of every counter cannot count beside a pinned event, so single events do that.
all_users() {
	pinned_users exporter "$1"
	flexible_users exporter "$1"
	pinned_users singles "$1"
	flexible_users one_group "$1"
}

without_watchdog() {
	[ "$DRIVER" != arm ] || skip 'this kernel has no NMI watchdog'
	echo 0 >$WATCHDOG
	all_users "$1"
	echo 1 >$WATCHDOG
}

test_earlier_users() { all_users before; }
test_later_users() { all_users after; }
test_earlier_users_without_the_watchdog() { without_watchdog before; }
test_later_users_without_the_watchdog() { without_watchdog after; }
