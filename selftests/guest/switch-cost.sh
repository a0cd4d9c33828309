# SPDX-License-Identifier: GPL-2.0
# What cgperf adds to a context switch, by the benchmark's method.
# needs: pmu each-driver icount only=6.1

# shellcheck source=selftests/lib/driver.sh
. /selftests/lib/driver.sh

# added QUANTITY: cgperf's sample, less that of no tool.
added() {
	awk -v name="$1" '$1 == "sample" && $5 == name { value[$4] = $6; n++ }
		END { if (n == 2) printf "%.0f\n", value["cgperf"] - value["none"] }' samples
}

# check_cost CASE ARM INTEL AMD WRMSR: the instructions are those of performance.rst.
check_cost() {
	case $DRIVER in
	arm) machine=arm64 expected=$2 ;;
	intel) machine=intel expected=$3 ;;
	amd) machine=amd expected=$4 ;;
	esac
	# perf's hook in the scheduler stays on for a second after an earlier test's perf.
	sleep 3
	MACHINE=$machine MODULE='' /selftests/bench/measure guest 1 cgperf "$1" >samples
	promote_softirqs 0 0
	check_not grep -E '^(failed|skipped)' samples
	note "$(added switch) instructions"
	# The figures are for Debian 12's compiler.
	percent=102
	grep -q 'GCC: (Debian 12\.' /cgperf.ko || percent=110
	check_range "$(added switch)" $((expected / 2)) $((expected * percent / 100)) instructions
	[ "$DRIVER" != arm ] || return 0
	check_eq "$(added all-rdpmc) $(added all-wrmsr)" "4 $5" 'RDPMCs and WRMSRs'
}

test_two_cgroups() { check_cost cgroups-2 245 215 223 0; }
test_groups_that_do_not_fit_together() { check_cost no-fit 641 637 652 4; }
