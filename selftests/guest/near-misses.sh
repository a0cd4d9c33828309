# SPDX-License-Identifier: GPL-2.0
# A list or a file that is almost right gives the right number, or a message.
# needs: x86_64

# shellcheck source=selftests/lib/serve.sh
. /selftests/lib/serve.sh

# chosen LIST: the cgroups that it counts. Messages go to "said".
chosen() {
	cgperf stat -x, -o rows -a -e cs --for-each-cgroup "$1" -- true 2>said
	awk -F, '$3 == "cs" { printf "[%s]", $4 }' rows
}

test_a_list_of_cgroups_loses_no_item_in_silence() {
	cg_make 'vm\x2d1.scope' vmx2d1.scope web1 'b[1]'
	check_eq "$(chosen 'vm\x2d1.scope,^web')" '[vm\x2d1.scope][web1]'
	check_eq "$(chosen '^vm\x2d[0-9]')" '[vm\x2d1.scope]'
	check_eq "$(chosen '^vm\\x2d[0-9]')" '[vm\x2d1.scope]'
	check_eq "$(chosen "$CG/web1,^vmx")" "[$CG/web1][vmx2d1.scope]"
	check_eq "$(chosen 'b[1]')" '[web1][b[1]]'
	check_silent cat said
	check_eq "$(chosen '^web,^database')" '[web1]'
	check_contains "$(cat said)" "no cgroup matches '^database'"
	check_eq "$(chosen web1,)" '[web1][]'
	check_contains "$(cat said)" 'an empty item, which counts the root'
}

test_an_empty_name_is_not_the_whole_machine() {
	check_error 'names no cgroup' cgperf stat -a -e cs --for-each-cgroup , -- true
	check_error 'names no cgroup' cgperf stat -a -e cs --for-each-cgroup '' -- true
	check_contains "$(cgperf stat -a -e cs,faults -G , -- true 2>&1)" 'warning: -G names no cgroup'
	check_error 'is empty' cgperf stat -e cs --tree '' -- true
	for command in top serve record delays; do
		check_error '--tree is empty' cgperf $command --tree '' --help
	done
	check_error '--cgroup is empty' cgperf report --cgroup ''
}

test_an_idle_cgroups_metric_keeps_its_name() {
	cg_make idle
	set -- cgperf stat -o rows -a -M page_faults_per_second --for-each-cgroup idle
	"$@" -x, -- true
	check_match "$(cat rows)" '^0,,page-faults,idle,0,100.00,,faults/sec  page_faults_per_second$'
	"$@" -j -- true
	check_contains "$(cat rows)" '"nan", "metric-unit" : "faults/sec  page_faults_per_second"'
	"$@" -- true
	check_match "$(cat rows)" 'idle +# +faults/sec  page_faults_per_second$'
}

test_a_bad_metric_costs_only_itself_and_keeps_csv_whole() {
	cat >m.json <<-'EOF'
	[{"MetricName": "good", "MetricExpr": "faults", "metricGroup": "Sched; Memory",
	  "scaleUnit": "0.001k"},
	 {"MetricName": "bad", "MetricExpr": "faults", "MetricGroup": "Memory", "ScaleUnit": "0,001k"}]
	EOF
	cg_make a
	cgperf stat -x, -a --for-each-cgroup a --metric-file m.json -M Memory --metric-only -- \
		work join a faults 1000 join / 2>rows
	check_eq "$(grep -v '^#' rows | xargs)" 'cgroup,k good, a,1.0,'
	check_match "$(cat rows)" "^# cgperf: warning: a part of 'Memory' is left out: .*'0,001k'"
}

test_cadvisors_file_means_what_it_does_there() {
	cat >events.json <<-'EOF'
	{"Core": {"EVENTS": [["NOT_ON.THIS_CPU", "mine"], "faults", "cs:H"], "Custom_Events": [
		{"name": "mine", "type": 1, "config": ["0x3"]},
		{"Name": "mine", "Type": 1, "Config": ["0x5"]}]}}
	EOF
	cg_make a
	serve --perf-events-config events.json
	check_contains "$(cat serve.err)" "core.events[0][0] is left out: event 'NOT_ON.THIS_CPU'"
	work join a faults 1000 join /
	get_page
	check_range "$(total mine /a)" 1000 1020
	check_eq "$(cgperf status | awk '$1 ~ /%/ { print $NF }' | xargs)" \
		'minor-faults:GH page-faults:GH context-switches'
}
