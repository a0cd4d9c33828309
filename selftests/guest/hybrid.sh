# SPDX-License-Identifier: GPL-2.0
# Two kinds of core, from testpmu/hybrid.c: big is CPU 0, and little is CPU 1.
# needs: x86_64 package=util-linux:setpriv

# count OPTION...: the same work on each kind. Rows go to "rows", and messages to "said".
count() {
	[ -e /sys/module/cgperf_testpmu ] || insmod /cgperf_testpmu.ko hybrid=1
	cg_make a
	cgperf stat -x, -o rows -a --for-each-cgroup a "$@" -- \
		work cpu 0 join a spin 100 join / cpu 1 join a spin 100 join / 2>said
}

# check_rate EVENT KIND RATE: against KIND/event=1/, which must have been counted too.
check_rate() {
	check_near "$(csv rows "$1" a)" $(($3 * $(csv rows "$2/event=1/" a))) 5 "$1"
}

test_each_kind_counts_by_its_own_code() {
	count -e big/cycles/,big/instructions/,little/cycles/,little/instructions/,cs \
		-e big/event=1/,little/event=1/
	check_rate big/cycles/ big 30
	check_rate little/cycles/ little 20
	check_near "$(csv rows big/instructions/ a metric)" 2 5 'IPC on big'
	check_near "$(csv rows little/instructions/ a metric)" 0.5 5 'IPC on little'
	check_silent cat said
}

test_the_module_says_which_cpus_have_an_event() {
	insmod /cgperf_testpmu.ko hybrid=1
	check_eq "$(protocol event_cpus 0 0 -1)" 0x3 cycles
	check_eq "$(protocol event_cpus 0 0 1)" 0x2 'cycles, in a session on CPU 1'
	check_eq "$(protocol event_cpus 0 3 -1)" 0x1 cache-misses
	check_eq "$(protocol event_cpus 1 2 -1)" 0x3 page-faults
}

test_a_ratio_across_kinds_is_remarked() {
	count -e cache-misses,cache-references
	check_contains "$(cat said)" \
		"only big (-C 0) counts 'cache-misses'; a ratio with 'cache-references', which all cores count"
	count -e little/cycles/,big/cycles/,cpu-clock
	check_contains "$(cat said)" "only little (-C 1) counts 'little/cycles/'; a ratio with 'cpu-clock'"
	count -e cache-misses
	check_match "$(cat said)" "only big \(-C 0\) counts 'cache-misses'\$"

	count -e cache-misses,cache-references -C 0
	check_near "$(csv rows cache-misses a metric)" 25 5
	check_silent cat said
	count -e cycles,instructions,cpu-clock
	check_range "$(csv rows instructions a metric)" 0.51 1.99 'IPC over both kinds'
	check_silent cat said
}

test_a_group_counts_where_all_its_events_exist() {
	count -e '{cache-references,cache-misses}'
	check_near "$(csv rows cache-misses a metric)" 25 5
	check_match "$(cat said)" "only big \(-C 0\) counts 'cache-references', 'cache-misses'\$"
	count -e '{big/cycles/,little/cycles/},cs'
	check_contains "$(cat said)" "the group of 'big/cycles/' never counts"
}

test_a_weak_group_is_tried_on_its_own_kind() {
	insmod /cgperf_testpmu.ko hybrid=1
	keep_to_cpu 0
	stat_start rows -a -e "{$(printf 'little/event=%s/\n' 1 2 3 4 5 | paste -sd,)}:W"
	check_eq "$(cgperf status | grep -c ' little/config=0x[1-5]/$')" 5
	stop rows
}

test_metrics_and_events_of_a_file() {
	cat >hybrid.json <<-'EOF'
	[{"EventName": "BOTH", "EventCode": "7", "Unit": "big"},
	 {"EventName": "BOTH", "EventCode": "3", "Unit": "little"},
	 {"EventName": "WIDE", "EventCode": "90", "Unit": "big"},
	 {"MetricName": "own", "MetricExpr": "WIDE / cycles", "Unit": "big"},
	 {"MetricName": "summed", "MetricExpr": "BOTH / cycles"},
	 {"MetricName": "part", "MetricExpr": "big@WIDE@ / BOTH"},
	 {"MetricName": "mixed", "MetricExpr": "WIDE / cycles", "MetricConstraint": "NO_GROUP_EVENTS"}]
	EOF
	count -M own --metric-file hybrid.json
	check_near "$(csv rows big/WIDE/ a metric)" 3 5
	check_silent cat said
	count -M summed --metric-file hybrid.json -e big/event=1/,little/event=1/
	check_rate big/BOTH/ big 7
	check_rate little/BOTH/ little 3
	check_silent cat said
	count -M part --metric-file hybrid.json
	check_contains "$(cat said)" "only big (-C 0) counts 'big/WIDE/'; a ratio with 'little/BOTH/'"
	count -M mixed --metric-file hybrid.json
	check_contains "$(cat said)" "only big (-C 0) counts 'WIDE'; a ratio with 'cycles'"
}

test_record_samples_where_a_files_event_exists() {
	insmod /cgperf_testpmu.ko hybrid=1
	cg_make a b
	echo '[{"EventName": "WIDE", "EventCode": "90", "Unit": "big"}]' >wide.json
	cgperf record -e WIDE --metric-file wide.json -- \
		work cpu 0 join a spin 300 join / cpu 1 join b spin 300 join / 2>said
	check_match "$(cat said)" 'do not have WIDE, .* left out: 1$'
	check_match "$(cgperf report --cgroup a)" '^\[ a \]  samples: [1-9]'
	check_error 'no samples' cgperf report --cgroup b
}

test_top_and_serve_remark_with_only_cap_perfmon() {
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	insmod /cgperf_testpmu.ko hybrid=1
	set -- /usr/local/bin/setpriv --reuid 65534 --regid 65534 --clear-groups \
		--inh-caps +perfmon --ambient-caps +perfmon cgperf
	"$@" top -e cache-misses,cache-references -I 10 --interval-count 3 >plain 2>said
	check_eq "$(grep -c "only big (-C 0) counts 'cache-misses'" said)" 1
	"$@" serve >url 2>said &
	wait_for test -s url
	check_contains "$(cat said)" "only big (-C 0) counts 'cache-references', 'cache-misses'"
}
