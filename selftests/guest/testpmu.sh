# SPDX-License-Identifier: GPL-2.0
# The scheduling tests trust the test PMU to object to a wrong sequence of calls.

PARAMETERS=/sys/module/cgperf_testpmu/parameters

# provoke SEQUENCE VIOLATIONS LAST
provoke() {
	insmod /cgperf_testpmu.ko
	echo "$1" >$PARAMETERS/provoke
	check_eq "$(cat $PARAMETERS/violations)" "$2" "violations in $1"
	check_eq "$(cat $PARAMETERS/last_violation)" "$3"
	check_eq "$(cat $PARAMETERS/on)" 0 "events left on by $1"
}

test_right_bare_sequence() {
	provoke right_bare 0 none
	check_eq "$(cd $PARAMETERS && cat adds dels reads | xargs)" '2 2 1'
}

test_right_transaction() {
	provoke right_txn 0 none
}

test_right_rollback() {
	provoke right_rollback 0 none
}

test_del_inside_a_transaction() {
	provoke del_in_txn 1 del_in_txn
}

test_add_with_the_pmu_enabled() {
	provoke add_enabled 1 add_enabled
}

test_del_before_enable() {
	provoke del_unprogrammed 1 del_unprogrammed
}

test_read_of_an_event_that_is_off() {
	provoke read_off 1 read_off
}

test_release_of_a_listed_event() {
	provoke destroy_listed 1 destroy_listed
}

test_counters_are_bounded() {
	check_error 'nvalid' insmod /cgperf_testpmu.ko counters=0
	check_error 'nvalid' insmod /cgperf_testpmu.ko counters=33
}
