# SPDX-License-Identifier: GPL-2.0
# Metric files: perf's own, and those that people save.

# Print a directory with perf's JSON for x86 and arm64, from the kernel's source package.
perf_json() {
	# shellcheck disable=SC2016 # for bash to expand
	with_cache 'source=$(linux_source 6.12)
		cached "$CACHE/perf-json" "unpacking the metrics of perf" \
			tar -xf "$source/linux.tar.xz" --strip-components=5 --wildcards \
			"*/perf/pmu-events/arch/x86" "*/perf/pmu-events/arch/arm64"
		echo "$CACHE/perf-json"'
}

test_every_expression_of_perf_parses() {
	dir=$(perf_json)
	grep -rl --include='*.json' '"MetricExpr"' "$dir" >files
	while read -r file; do
		cgperf list --raw-dump --metric-file "$file" metric >>listed || fail "$file is refused"
	done <files
	xargs cat <files | jq -s 'add | map(select(.MetricExpr))' >all.json
	jq -r '.[] | .MetricName // .ArchStdEvent' all.json >names
	check_not grep -vxFf listed names
	check_ge "$(wc -l <names)" 4000

	# cgperf has no use for thresholds, but they are in the same grammar.
	jq '[.[].MetricThreshold | select(. and . != "")] | to_entries |
		map({MetricName: "t\(.key)", MetricExpr: .value})' all.json >thresholds.json
	count=$(cgperf list --raw-dump --metric-file thresholds.json metric | grep -c '^t[0-9]')
	check_eq "$count" "$(jq length thresholds.json)"
	note "$(wc -l <names) expressions and $count thresholds in $(wc -l <files) files"
}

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
	check_error '.: Is a directory' listing .
}
