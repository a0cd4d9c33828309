# SPDX-License-Identifier: GPL-2.0
# The exporter before the real Prometheus, on a machine with two CPUs and no PMU.
# needs: x86_64 package=prometheus package=prometheus:promtool package=util-linux:setpriv
# needs: timeout=400

# shellcheck source=selftests/lib/serve.sh
. /selftests/lib/serve.sh
# shellcheck source=selftests/lib/delays.sh
. /selftests/lib/delays.sh

test_odd_names_pass_promtool() {
	cg_make 'quo"te' 'system\x2dslice' 'a,b={c} d' 'café' "$(printf 'tab\tesc\033')" \
		"$(printf 'bad\377')" 'bad\xff'
	serve -e 'page-faults,software/config=3,name="x\y/'
	work join 'quo"te' faults 1000 join /
	get_page
	check promtool check metrics <page
	check scrape watch 1
	check_range "$(total page-faults '/quo\"te')" 1000 1020
	check_eq "$(total page-faults '/system\\x2dslice')" 0
	check_eq "$(total page-faults '/tab\\x09esc\\x1b')" 0
	check_eq "$(total '\"x\\y' /café)" 0
}

behind() {
	sample "cgperf_wait_behind_seconds_total{id=\"/p/a\",behind=\"$1\"}"
}

test_delays() {
	load a cpu 1 spin forever
	load 'noi"sy' cpu 1 spin forever
	echo '20000 100000' >"$CG/p/a/cpu.max"
	freeze
	waited=$(schedstat p/a 2) waits=$(schedstat p/a 3)
	serve --tree p/a --delays -e cpu-clock
	thaw_for sleep 1
	get_page
	thaw_for check scrape watch 4
	get_page
	check promtool check metrics <page
	waited=$(ms $((($(schedstat p/a 2) - waited) / 1000)))
	check_near "$(sample 'cgperf_runqueue_wait_seconds_sum{id="/p/a"}')" "$waited" 3
	check_near "$(sample 'cgperf_runqueue_wait_seconds_bucket{id="/p/a",le="+Inf"}')" \
		$(($(schedstat p/a 3) - waits)) 3
	check_near "$(sample 'cgperf_throttled_seconds_total{id="/p/a"}')" \
		"$(throttled_ms p/a | awk '{ print $1 / 1000 }')" 10
	check_ge "$(behind '/p/noi\"sy')" 0.1
	check_near "$(awk '/^cgperf_wait_behind/ { sum += $2 } END { print sum }' page)" "$waited" 3
}

test_delays_with_cap_perfmon_alone() {
	load a cpu 1 threads 2 [ spin forever ]
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	set -- /usr/local/bin/setpriv --reuid 65534 --regid 65534 --clear-groups
	check_error CAP_PERFMON "$@" cgperf delays -- true
	thaw_for "$@" --inh-caps +perfmon --ambient-caps +perfmon cgperf delays -x, -- sleep 0.5 >pairs
	check_ge "$(share p/a p/a)" 50
}

# query EXPRESSION: its one value.
query() {
	wget -qO- --post-data "query=$1" http://127.0.0.1:9090/api/v1/query 2>/dev/null |
		sed -n 's/.*"value":\[[^,]*,"\([^"]*\)".*/\1/p'
}

has_the_faults() {
	faults=$(query 'container_perf_events_total{id="/job",event="page-faults"}')
	[ "$faults" ] || { sleep 0.5 && false; }
}

test_prometheus_finds_known_faults() {
	serve -e page-faults
	work mkdir job join job faults 10000 join / rmdir job
	cat >prometheus.yml <<-EOF
	scrape_configs:
	  - job_name: cgperf
	    scrape_interval: 2s
	    static_configs:
	      - targets: ['127.0.0.1:9724']
	EOF
	prometheus --config.file prometheus.yml --storage.tsdb.path data \
		--web.listen-address 127.0.0.1:9090 --log.level warn &
	wait_for has_the_faults
	check_range "$faults" 10000 10020
	note "Prometheus has $faults faults for 10000 pages"
}

test_missing_events_are_named_and_not_zero() {
	serve -e cycles,instructions,cpu-clock
	get_page
	check_contains "$(cat serve.err)" "'cycles' is not supported"
	check_contains "$(cat serve.err)" "'instructions' is not supported"
	check_eq "$(grep -E 'event="(cycles|instructions)"' page | xargs)" \
		'cgperf_event_supported{event=cycles} 0 cgperf_event_supported{event=instructions} 0'
	check_ge "$(total cpu-clock /)" 500000000
	check_error "this machine cannot count 'cycles'" cgperf serve --listen 127.0.0.1:0 -e cycles
}

test_series_do_not_depend_on_the_cpus() {
	events=cpu-clock,task-clock,faults,minor-faults,major-faults,cs,cgroup-switches,migrations
	cg_make p
	work mkdirs p/c 1000
	serve --tree p -e $events,alignment-faults,emulation-faults
	work cpu 0 join p/c0 faults 100 join /
	on_one=$(scrape watch 1)
	work cpu 1 join p/c0 faults 100 join /
	check_eq "$(scrape watch 1)" "$on_one"
	get_page
	check_eq "$(grep -c '^container_perf_events_total{cpu="",' page)" 10010
	note "1000 cgroups and 10 events: $on_one series, $(wc -c <page) bytes"
}

test_series_for_each_cpu() {
	cg_make a
	serve --per-cpu -e page-faults
	work cpu 0 join a faults 1000 cpu 1 faults 3000 join /
	get_page
	check_range "$(total page-faults /a 0)" 1000 1020
	check_range "$(total page-faults /a 1)" 3000 3020
	check_silent total page-faults /a
}

test_cap_perfmon_is_enough() {
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	set -- /usr/local/bin/setpriv --reuid 65534 --regid 65534 --clear-groups --no-new-privs
	check_error CAP_PERFMON "$@" cgperf serve
	"$@" --bounding-set -all,+perfmon --inh-caps +perfmon --ambient-caps +perfmon \
		cgperf serve >serve.out &
	wait_for test -s serve.out
	work churn a 1 1000
	get_page
	check_range "$(total page-faults /a0)" 1000 1020
}
