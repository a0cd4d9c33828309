# SPDX-License-Identifier: GPL-2.0
# One table of command lines, through stat and through stock perf.
# needs: pmu icount smp=2 perf not=debug timeout=300

command_lines() {
	cat <<-'END'
	-x, -a -e page-faults,cycles
	-x, -a -e page-faults,cycles,instructions,cpu-clock -G p/a
	-x, -a -e page-faults,page-faults:u,cs,cycles -G p/a,p/b,,p/a
	-x, -a -e page-faults -G p/a -e cycles
	-x, -a -e page-faults -G p/a -e page-faults -G p/b
	-x; -a --for-each-cgroup p/b,p/a,p/b,/ -e {cycles,instructions}:u,page-faults
	-x, -a --for-each-cgroup p/a,p
	-x, -a -d -e page-faults,duration_time
	-x, -a -e page-faults --for-each-cgroup ^p/a$,b$
	-x\t -C 1 -e page-faults,task-clock --for-each-cgroup p/a,p/b
	-x, -a -A -e page-faults,cycles,instructions --for-each-cgroup p/a,p/b
	-x, -a --per-core -e page-faults,cpu-clock --for-each-cgroup p/a,p/b
	-x, -a --per-socket -e page-faults,cycles -G p/a,p/b
	-x, -a --per-die --no-scale -e page-faults --for-each-cgroup p/a,p/b
	-x, -a --per-node -e page-faults,sched:sched_switch --for-each-cgroup p/a,p/b
	-x, -a -I 1000 --interval-count 1 -e page-faults,cpu-clock --for-each-cgroup p/a,p/b
	-x, -a -I 5000 --summary -e page-faults --for-each-cgroup p/a,p/b
	-x, -a -I 5000 --summary --no-csv-summary -e page-faults -G p/a
	-x, -a -r 2 -e page-faults,cpu-clock --for-each-cgroup p/a,p/b
	-x, -a --timeout 900 -e page-faults -G p
	-j -a -e page-faults,cpu-clock,cycles,instructions,branches --for-each-cgroup p/a,p/b
	-j -a -A -I 5000 -e page-faults --for-each-cgroup p/a,p/b
	-j -a --per-core -r 2 -e page-faults -G p/a
	-j -a --metric-only -e cycles,instructions --for-each-cgroup p/a,p/b
	-a --no-big-num -e page-faults,cpu-clock,cycles,instructions --for-each-cgroup p/a,p/b
	-C 0-1 --per-socket -I 5000 -e page-faults,cpu-clock -G p/a
	END
}

# All but the numbers, of which only the decimals are kept. These differences are
# listed: spaces in text, the PMU after an event under -A, and a blank metric's unit.
# perf's own coverage of a cgroup falls just short of 100%, which text would show.
shape() {
	sed -E '/^# started on /d; /^$/d; s/\(99\...%\)$//; s/ +/ /g; s/ $//
		s,[KMG]/sec,/sec,; s/ \[software\]//
		s/("metric-value" : "0.000000", "metric-unit" : )"[^"]*"/\1""/
		s/("cpu" : "|"aggregate-number" : |^S[-0-9DC]+,|^N0,)/&#/
		s/(^|[,;" 	])[0-9]+/\1N/g
		:a; s/(N\.d*)[0-9]/\1d/; ta' "$1"
}

# The faults of p and its children, which are known work.
faults() {
	sed 's/ \[software\]//' "$1" | grep -E 'page-faults(:u)?(", "cgroup" : "|[,;	]| +)p' |
		sed -E 's/(\.000000", "unit" : "", "event" : "|[,;	 ]+)page-faults.*//; s/.*[^0-9]//'
}

test_command_lines_give_the_same_rows_as_perf() {
	prepare_perf
	cg_make p/a p/b
	command_lines >table
	set -f
	lines=0 values=0
	while read -r line; do
		for tool in perf cgperf; do
			# shellcheck disable=SC2086 # a line is several words
			$tool stat -o $tool $line -- work \
				cpu 0 join p/a faults 400 join p/b faults 200 join / \
				cpu 1 join p/b faults 300 join p/a faults 500 join / sleep 1100 \
				</dev/null 2>$tool.err || fail "$tool stat $line: $(cat $tool.err)"
			shape $tool >$tool.shape
			faults $tool >$tool.faults || :
		done
		check test -s perf.shape
		diff perf.shape cgperf.shape >>differences || echo "with $line" >>differences
		paste perf.faults cgperf.faults >pairs
		while read -r theirs ours; do
			check_near "$ours" "$theirs" 1 "faults with $line"
			values=$((values + 1))
		done <pairs
		lines=$((lines + 1))
	done <table
	check_silent cat differences
	check_ge $lines 20
	check_ge $values 45
	note "$lines command lines, $values values"
}
