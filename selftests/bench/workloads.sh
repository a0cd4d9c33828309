# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154 # the variables are shared with measure and switch.sh
#
# Whole workloads under the tools of deployed.sh. The cost is all that the machine does in half
# a minute, which holds the work, two scrapes and three periods of the history.

# "cost" waits for three more seconds. The scraper runs for every tool, if only to fail, since it
# is on another machine in real life.
measure_workload() {
	# Until the kernel has entropy, each random number costs it far more.
	head -c 1 /dev/random >/dev/null
	start_deployed
	scrape="$(scrape_command) 2>/dev/null"
	for _ in $(seq "$samples"); do
		spent_on "sh -e workload & sleep 5; $scrape; sleep 15; $scrape; sleep 7; wait \$!" spent
		sample all-work "$(cat spent)"
	done
	stop_deployed
}

# With one client, each request takes two switches under any tool.
case_redis() {
	in_guest_of intel || return 0
	set_containers 2
	cg_run "${containers% *}" redis-server --port 0 --unixsocket socket --save '' >/dev/null &
	wait_for test -e socket
	cat >workload <<-EOF
		echo 0 >$CG/${containers#* }/cgroup.procs
		exec redis-benchmark -q -s socket -n 20000 -c 1 -t set,get >/dev/null 2>&1
	EOF
	each_tool "$(deployed_tools)" measure_workload
	echo 1 >"$CG/${PREFIX}0/cgroup.kill"
}

# perf's ten groups, each in a container. Their own cost changes by a percent from run to run.
case_messaging() {
	in_guest_of intel || return 0
	set_containers 10
	samples=$((samples * 5))
	cat >workload <<-EOF
		for container in $containers; do
			(echo 0 >$CG/\$container/cgroup.procs
				exec perf bench sched messaging -g 1 >/dev/null) &
			groups="\${groups-} \$!"
		done
		for group in \$groups; do wait \$group; done
	EOF
	each_tool "$(deployed_tools)" measure_workload
}

# The worst case: each switch is to or from idle, and so changes the pace of the turns.
case_naps() {
	in_guest_of intel || return 0
	set_containers 1
	echo "exec work join $containers repeat 20000 [ sleep 1 ]" >workload
	each_tool "$(deployed_tools)" measure_workload
}
