# SPDX-License-Identifier: GPL-2.0
# Blame for waits that end within microseconds of each other.
# needs: module icount not=debug

# shellcheck source=selftests/lib/delays.sh
. /selftests/lib/delays.sh

# Each wakes while the hog runs, and goes back to sleep as soon as it has the CPU.
test_every_waiter_in_a_queue_blames_the_hog() {
	load hog fifo 2 repeat forever [ spin 5 sleep 1 ]
	for waiter in a b c d e; do
		load $waiter fifo 1 repeat forever [ sleep 2 ]
	done
	count_delays usleep 200000
	for waiter in a b c d e; do
		check_ge "$(share p/$waiter p/hog)" 90 $waiter
	done
}
