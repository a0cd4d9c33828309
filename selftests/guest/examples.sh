# SPDX-License-Identifier: GPL-2.0
# Each cgperf command that the manual or the README shows runs, in order, and succeeds.
# needs: pmu icount not=debug timeout=300

# The cgroups that examples may name. Each has a task that works now and then.
CGROUPS='system.slice/web.service system.slice/db.service user.slice kubepods.slice/pod1'
# An example that is still running after this many seconds is one that has no end.
PATIENCE=12

# examples FILE: the commands in its literal blocks, which in the README are just indented.
examples() {
	awk 'FILENAME ~ /README/ { literal = 1 }
	/^[^ \t]/ || /::$/ { literal = /::$/ && !/^ *\.\. /; next }
	!literal { next }
	{ sub(/^[ \t]+(\$ )?(sudo )?/, "") }
	command || /^(timeout [0-9]+ )?cgperf (--)?[a-z]+( |$)/ {
		command = command $0
		if (!sub(/\\$/, "", command)) {
			print command
			command = ""
		}
	}' "$1"
}

run_example() {
	setsid sh -c "$1
		status=\$?; wait; exit \$status" >said 2>&1 </dev/null &
	example=$!
	for _ in $(seq $PATIENCE); do
		[ ! -e /proc/$example/cwd ] || sleep 1
	done
	if [ -e /proc/$example/cwd ]; then
		kill -TERM -$example
		wait $example || :
	else
		wait $example || fail "status $?: $1: $(tail -n 10 said)"
	fi
	check_not grep -E 'cgperf: (warning: )?(cannot|no cgroup)' said
}

# run_examples FILE...
run_examples() {
	count=0
	for cgroup in $CGROUPS; do
		cg_make "$cgroup"
		work join "$cgroup" repeat forever [ faults 20 loop 1000000 sleep 333 ] &
	done
	for file; do
		examples "$file" >commands
		case $file in
		*/cgperf-profile.rst) ;;
		*/cgperf* | */README) check_ge "$(wc -l <commands)" 1 "examples in $file" ;;
		esac
		while IFS= read -r command; do
			echo "$file: $command"
			run_example "$command"
			count=$((count + 1))
		done <commands
	done
	note "$count examples"
}

test_manual() {
	run_examples /Documentation/*.rst
}

test_readme() {
	run_examples /README
}
