# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154 # the variables are shared with measure and switch.sh
#
# What users leave on: the exporter, with names, waits and a history. The nearest that its peers
# offer is perf's BPF mode with the same events, together with runqlat.

# shellcheck source=selftests/lib/many-containers.sh
. "$here/../lib/many-containers.sh"

# The exporter's defaults, but for a second cpu-clock, which costs it nothing.
SERVED='{cycles,instructions},{cache-references,cache-misses},{branches,branch-misses}'
SERVED=$SERVED,cpu-clock,context-switches,page-faults
SCRAPE_MS=15000
LISTEN=127.0.0.1:9724

deployed_tools() {
	echo none
	echo "$tools" | tr ' ' '\n' | grep -x -e perf-bpf -e cgperf || :
}

# set_containers N: a game between containers that have names.
set_containers() {
	cg_make "${PREFIX}0"
	names=$(ROOT='' FIRST=0 COUNT=$1 SMALL=1 make_docker)
	set_game "$(echo "$names" | sed "s|.*/|${PREFIX}0/|" | paste -sd,)"
	containers=$(echo "$players" | tr , ' ')
}

# The page is compressed, as for Prometheus.
scrape_command() {
	echo "wget -qO page.gz --header 'Accept-Encoding: gzip' http://$LISTEN/metrics"
}

start_exporter() {
	rm -f url
	cgperf serve --listen $LISTEN --names --delays --leaves "$@" >url 2>serve.err &
	server=$!
	wait_for test -s url
}

stop_exporter() {
	kill "$server"
	wait "$server" || fail "serve has failed: $(cat serve.err)"
}

start_peers() {
	# It takes no groups in this mode. It prints as often as the exporter is scraped.
	start rows perf stat -x, -C "$cpus" --bpf-counters -e "$(echo "$SERVED" | tr -d '{}')" \
		--for-each-cgroup "$players" -I $SCRAPE_MS -o rows
	runqlat $((SCRAPE_MS / 1000)) >latencies 2>&1 &
	runqlat=$!
	wait_for sh -c "[ \$(ls -l /proc/$runqlat/fd | grep -c bpf.link) -ge 3 ]"
}

start_deployed() {
	rm -f history
	case $tool in
	cgperf) start_exporter --history history ;;
	perf-bpf) start_peers ;;
	esac
}

# check_all WHAT COUNT: a tool that counted nothing would be cheap.
check_all() {
	[ "$2" = "$(echo "$containers" | wc -w)" ] || fail "did not count: $2 containers have $1"
}

stop_deployed() {
	case $tool in
	cgperf)
		sleep 1
		eval "$(scrape_command)"
		stop_exporter
		gunzip <page.gz | grep 'name="web-' >page || :
		check_all cycles "$(grep -c '^container_perf_events_total.*"cycles".* [1-9]' page)"
		check_all waits "$(grep -c '^cgperf_runqueue_wait_seconds_count.* [1-9]' page)"
		;;
	perf-bpf)
		kill -INT "$runqlat"
		wait "$runqlat" || :
		stop rows
		grep -q ': [1-9]' latencies || fail "runqlat did not count: $(cat latencies)"
		check_all switches "$(awk -F, '$4 == "context-switches" && $2 > 0 && !seen[$5]++' rows | wc -l)"
		;;
	esac
}

timer_interrupts() {
	awk '/^ *LOC:|arch_timer/ { sum += $2 } END { print sum }' /proc/interrupts
}

measure_deployed() {
	start_deployed
	play
	sample_games switch 1
	before=$(timer_interrupts)
	work join "${containers%% *}" spin 2000
	sample all-timer-interrupts $((($(timer_interrupts) - before) / 2))
	stop_deployed
}

# The game has some dozens of turns.
case_deployed() {
	in_guest_of intel || return 0
	set_containers 300
	rounds=600
	each_tool "$(deployed_tools)" measure_deployed
}
