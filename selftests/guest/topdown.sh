# SPDX-License-Identifier: GPL-2.0
# Top-down analysis on Ice Lake, whose own register a module cannot use.
# needs: model=icelake icount

# Of an instruction's 8 slots, these codes make 3 retire, and stall 1 in front and 2 behind.
write_file() {
	cat >topdown.json <<-'EOF'
	[{"EventName": "UOPS_RETIRED.SLOTS", "EventCode": "3"},
	 {"EventName": "IDQ_UOPS_NOT_DELIVERED.CORE", "EventCode": "1"},
	 {"EventName": "TOPDOWN.BACKEND_BOUND_SLOTS", "EventCode": "2"},
	 {"MetricName": "retiring", "MetricExpr": "topdown\\-retiring / slots", "ScaleUnit": "100%"},
	 {"MetricName": "front", "MetricExpr": "topdown\\-fe\\-bound / slots", "ScaleUnit": "100%"},
	 {"MetricName": "back", "MetricExpr": "topdown\\-be\\-bound / slots", "ScaleUnit": "100%"},
	 {"MetricName": "bad", "MetricExpr": "topdown\\-bad\\-spec / slots", "ScaleUnit": "100%"}]
	EOF
}

test_the_four_parts_come_from_general_events() {
	write_file
	cg_make a
	check_silent cgperf stat -x, -o rows -a --for-each-cgroup a --metric-file topdown.json \
		-M retiring,front,back,bad --metric-only -- work join a loop 10000000 join /
	check_eq "$(tail -n 1 rows)" 'a,37.5,12.5,25.0,25.0,'
}

test_the_register_itself_says_why_not() {
	cgperf stat -x, -o rows -a -e slots,topdown-retiring -- true 2>said
	check_ge "$(csv rows slots)" 1
	check_eq "$(csv rows topdown-retiring)" '<not supported>'
	check_contains "$(cat said)" "'topdown-retiring' can be read only in a perf group"
}
