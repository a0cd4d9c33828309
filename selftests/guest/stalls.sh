# SPDX-License-Identifier: GPL-2.0
# One run does not hold up another.
# needs: module x86_64 icount timeout=300

# shellcheck source=selftests/lib/module.sh
. /selftests/lib/module.sh

# The kernel makes a task that is over its memory.high sleep, for up to two seconds at a time.
test_a_reader_at_its_memory_high() {
	echo +memory >"$CG/cgroup.subtree_control"
	cg_make slow p
	work mkdirs p/c 1500
	cg_run slow cgperf stat -x, -o /dev/null -I 1000 --tree p \
		-e cs,cpu-clock,page-faults,minor-faults,major-faults,cpu-migrations &
	sleep 1.5
	cat "$CG/slow/memory.current" >"$CG/slow/memory.high"
	read -r reader <"$CG/slow/cgroup.procs"

	slept='' slept_inside=''
	for _ in 1 2 3; do
		work visit p/c 1500
		for _ in $(seq 8); do
			sleep 0.25
			cat "/proc/$reader/stack" >stack
			grep -q over_high stack || continue
			slept=1
			! grep -q cgperf stack || slept_inside=$(cat stack)
		done
	done
	echo max >"$CG/slow/memory.high"
	kill -KILL "$reader"
	echo -memory >"$CG/cgroup.subtree_control"
	check test "$slept"
	check_silent printf %s "$slept_inside"
}
