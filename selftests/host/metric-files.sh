# SPDX-License-Identifier: GPL-2.0
# Metric files as people save them.

write_clean() {
	cat >clean.json <<-'EOF'
	[{"MetricName": "faults_per_switch", "MetricGroup": "Sched;Memory",
	  "MetricExpr": "d_ratio(page\\-faults, context\\-switches)",
	  "ScaleUnit": "1faults", "BriefDescription": "Page faults for each switch"}]
	EOF
}

listing() {
	cgperf list --metric-file "$1" metric faults_per_switch
}

test_byte_order_mark_and_crlf() {
	write_clean
	{ printf '\357\273\277' && sed 's/$/\r/' clean.json; } >windows.json
	check_contains "$(listing clean.json)" 'd_ratio(page\-faults, context\-switches)'
	check_eq "$(listing windows.json)" "$(listing clean.json)"
}

test_descriptions_stay_text_in_any_locale() {
	write_clean
	sed 's/Page faults/Défauts 缺页\\u001b[2J/' clean.json >french.json
	expected=$(listing clean.json | sed 's/Page faults/Défauts 缺页\\x1b[2J/')
	check_eq "$(LC_ALL=C listing french.json)" "$expected"
	check_eq "$(LC_ALL=C.UTF-8 listing french.json)" "$expected"
}

test_bad_files_are_named() {
	write_clean
	iconv -t UTF-16 clean.json >wide.json
	check_error 'wide.json: line 1, column 0: not JSON in UTF-8' listing wide.json
	sed 's/, context/ context/' clean.json >wrong.json
	check_error "wrong.json: metric 'faults_per_switch': column 22: expected ','" \
		listing wrong.json
	check_error 'absent.json: No such file' listing absent.json
	mkdir empty
	check_error 'empty: expected an array of objects with MetricName or EventName, or a folder' \
		listing empty
	check_error 'the value of --metric-file is empty' listing ''
}
