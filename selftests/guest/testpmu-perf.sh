# SPDX-License-Identifier: GPL-2.0
# Stock perf vouches for the test PMU's rates and constraints, and breaks none of its rules.
# needs: icount perf not=debug

PARAMETERS=/sys/module/cgperf_testpmu/parameters

# perf_rows EVENTS [OPTION...]
perf_rows() {
	perf stat -x, -o rows -a -e "$@" -- work spin 200
	check_eq "$(cd $PARAMETERS && cat violations on | xargs)" '0 0'
}

test_rates() {
	insmod /cgperf_testpmu.ko
	perf_rows '{testpmu/one/,testpmu/event=333,name=odd/,testpmu/uptime/},cpu-clock'
	check_near "$(csv rows testpmu/one/)" "$(($(csv rows odd) / 333))" 0.01
	check_near "$(csv rows testpmu/one/)" "$(($(csv rows odd '' runtime) / 1000))" 0.1
	check_near "$(csv rows testpmu/uptime/)" "$(csv rows cpu-clock)" 0.1
	check_eq "$(csv rows testpmu/uptime/ '' unit)" msec
}

# Each switch deletes and adds the events. Rounding there would cost "one" thousands.
test_no_rounding_loss() {
	insmod /cgperf_testpmu.ko
	prepare_perf
	cg_make a b
	perf stat -x, -o rows -a -e '{testpmu/one/,testpmu/event=1000,name=ns/}' -G a,a -- \
		work pingpong a,b 5000 >/dev/null
	check_ge "$(cat $PARAMETERS/dels)" 10000
	check_near "$(csv rows testpmu/one/ a)" "$(($(csv rows ns a) / 1000))" 1
	check_eq "$(cat $PARAMETERS/violations)" 0
}

test_events_take_turns() {
	insmod /cgperf_testpmu.ko counters=1
	perf_rows testpmu/one/,testpmu/ten/
	check_range "$(csv rows testpmu/ten/ '' percent)" 40 60
}

test_constraints() {
	insmod /cgperf_testpmu.ko
	perf_rows testpmu/ten/,testpmu/picky/
	check_eq "$(csv rows testpmu/picky/ '' percent)" 100.00
	perf_rows testpmu/picky/,testpmu/event=1,mask=1/
	check_range "$(csv rows testpmu/picky/ '' percent)" 40 60
}

test_groups_are_validated() {
	insmod /cgperf_testpmu.ko counters=2
	perf_rows '{testpmu/one/,testpmu/ten/,testpmu/uptime/}'
	check_eq "$(csv rows testpmu/uptime/)" '<not supported>'
	perf_rows '{testpmu/picky/,testpmu/event=1,mask=1,name=second/}'
	check_eq "$(csv rows second)" '<not supported>'
}
