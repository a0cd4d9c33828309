# SPDX-License-Identifier: GPL-2.0
# The benchmark's sums and verdicts, on made-up samples.

BENCH=$TOP/selftests/bench

render() {
	awk -v here="$BENCH" -f "$BENCH/results.awk" -f "$BENCH/$1.awk" samples
}

# samples UNIT TOOL=COST...: of a switch between two cgroups.
samples() {
	echo "machine arm64 $1 made up" >samples
	shift
	printf 'sample arm64 cgroups-2 %s\n' "$@" | sed 's/=/ switch /' >>samples
}

test_a_target_is_met_up_to_its_limit() {
	samples instructions none=3000 perf-bpf=6000 cgperf=3300
	check render table >out
	check_match "$(cat out)" '^met .* 300, at most 300 = 1/10 x perf-bpf$'
	check_match "$(cat out)" '^unchecked .* 1/8 x perf$'

	samples instructions none=3000 perf-bpf=6000 cgperf=3300 cgperf-tree=3301
	check_not render table >out
	check_match "$(cat out)" '^MISSED .* cgperf-tree .* 301, '
}

test_accesses_to_registers_are_those_added() {
	echo 'machine amd instructions made up' >samples
	printf 'sample amd cgroups-2 %s\n' 'none all-rdpmc 0' 'none all-rdmsr 1' 'none all-wrmsr 2' \
		'cgperf all-rdpmc 4' 'cgperf all-rdmsr 1' 'cgperf all-wrmsr 3' >>samples
	check_status 1 render table >out
	check_match "$(cat out)" '^2 cgroups .* 4/0/1 '
	check_match "$(cat out)" '^met .* rdpmc  *4, '
	check_match "$(cat out)" '^MISSED .* wrmsr  *1, '
}

test_serve_is_judged_where_registers_trap() {
	echo 'machine kvm-guest emulated-ns made up' >samples
	printf 'sample kvm-guest paced-serve cgperf %s\n' 'slowdown 200' 'misreported 2501' >>samples
	check_not render table >out
	check_match "$(cat out)" '^  slowdown .* 2\.00% '
	check_match "$(cat out)" '^met .* slowdown  *200, '
	check_match "$(cat out)" '^MISSED .* misreported  *2,501, '
}

test_a_failed_measurement_fails_the_run() {
	samples instructions none=3000 cgperf=3300
	printf '%s\n' 'failed arm64 cgroups-2 perf did not count: "a\b"' >>samples
	check_not render table >out
	check_match "$(cat out)" '^2 cgroups  *3,000  *FAILED '
	check_eq "$(render json | jq -r '.unmeasured[0].reason')" 'did not count: "a\b"'
	: >samples
	check_not render table
}

test_median_and_spread() {
	samples nanoseconds none=1010 none=990 none=1000 cgperf=9000 cgperf=1050 cgperf=1060
	check_match "$(render table)" '^2 cgroups  *1,000 \(20\) .* 60 \(7,950\) '
	check_eq "$(render json | jq -c '.figures[] | select(.quantity == "added") |
		[.median, .least, .most, .samples]')" '[60,50,8000,3]'
	check_eq "$(render json | jq -c .targets)" '[]' "targets, which are in instructions"
}

test_bars_are_to_scale() {
	samples instructions none=3000 perf=7000 cgperf=3400
	render chart >chart.svg
	check_eq "$(python3 -c 'from xml.dom.minidom import parse
print(*(r.getAttribute("width") for r in parse("chart.svg").getElementsByTagName("rect")[-2:]))')" \
		'330.0 33.0'
}

# counted ROW...: a game of 2,000 ns between a and b.
counted() {
	echo '2000 10' >games
	printf '%s\n' "$@" >rows
	awk -F, -v counted=a,b -v events=cycles -v share=0.99 -v coverage=99.5 \
		-f "$BENCH/counted.awk" games rows
}

test_a_tool_that_did_not_count_is_seen() {
	a=1000,,cycles,a,1000,100.00,,
	check counted $a 990,,cycles,b,1000,100.00,,
	check_not counted $a 989,,cycles,b,1000,100.00,,
	check_not counted $a 1000,,cycles,b,500,50.00,,
	check_not counted $a '<not counted>,,cycles,b,0,100.00,,'
	check_not counted $a
}

test_bad_options() {
	check_error "no case 'cgroups-3'" "$BENCH/run" --case cgroups-2,cgroups-3
	check_error "no tool 'top'" "$BENCH/run" --tool top
	check_error "takes a number" "$BENCH/run" --repeat 0
	check_error "needs --native" "$BENCH/run" --load cgperf.ko
}
