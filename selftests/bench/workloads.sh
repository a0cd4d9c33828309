# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154 # the variables are shared with measure and switch.sh
#
# Whole workloads under the tools of deployed.sh. The cost is all that the machine does in half
# a minute, which holds the work, two scrapes and three periods of the history.

WINDOW_MS=30000

# Makes the script "window", in which "workload" runs once.
write_window() {
	scrape=:
	[ "$tool" != cgperf ] || scrape="wget -qO page.gz --header 'Accept-Encoding: gzip' $(grep -o 'http://[^ ]*' url)"
	cat >window <<-EOF
		work sleep $WINDOW_MS &
		sh -e workload
		for _ in 1 2; do
			work align $SCRAPE_MS
			$scrape
		done
		wait
	EOF
}

# Each window begins at the same point of the tools' periods.
measure_workload() {
	start_deployed
	write_window
	for _ in $(seq "$repeat"); do
		work align $WINDOW_MS sleep 1000
		sample all-work "$(spent_on 'sh -e window')"
	done
	stop_deployed
}

# One client, so that each request takes two switches under any tool.
case_redis() {
	can_deploy || return 0
	set_containers 2
	cat >workload <<-EOF
		(echo 0 >$CG/${containers% *}/cgroup.procs
			exec redis-server --port 0 --unixsocket socket --save '' >/dev/null) &
		sleep 0.2
		(echo 0 >$CG/${containers#* }/cgroup.procs
			exec redis-benchmark -q -s socket -n 20000 -c 1 -t set,get >/dev/null 2>&1)
		kill \$!
		wait
	EOF
	each_tool "$(deployed_tools)" measure_workload
}

case_messaging() {
	can_deploy || return 0
	set_containers 4
	cat >workload <<-EOF
		for container in $containers; do
			(echo 0 >$CG/\$container/cgroup.procs
				exec perf bench sched messaging -g 1 -l 100 >/dev/null) &
		done
		wait
	EOF
	each_tool "$(deployed_tools)" measure_workload
}
