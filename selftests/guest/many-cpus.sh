# SPDX-License-Identifier: GPL-2.0
# Sixteen CPUs.
# needs: pmu each-driver smp=16 only=6.1 slow timeout=600

# shellcheck source=selftests/lib/module.sh
. /selftests/lib/module.sh
# shellcheck source=selftests/lib/driver.sh
. /selftests/lib/driver.sh

# Without --icount, the emulated Arm has no instructions, and its cycles are the host's time.
test_each_cpu_counts_its_own_work() {
	cg_make a
	steps=$(for cpu in $(seq 0 15); do echo "cpu $cpu loop $(((cpu + 1) * 2000000))"; done)
	# shellcheck disable=SC2086 # a word for each step
	cgperf stat -x, -o rows -a -A -e "cycles:uD,$(raw_events 8)" --for-each-cgroup a -- \
		work join a $steps
	for cpu in $(seq 0 15); do
		grep "^CPU$cpu," rows >one
		if [ "$DRIVER" = arm ]; then
			check_ge "$(csv one cycles:uD a)" 100000
		else
			check_near "$(csv one cycles:uD a)" $(((cpu + 1) * 2000000 * CPI)) 2 "CPU $cpu"
		fi
	done
}
