# SPDX-License-Identifier: GPL-2.0
# cgperf selftest without a PMU or without privilege, and what it leaves behind.
# needs: x86_64 package=util-linux:setpriv

two_words() { [ $# = 2 ]; }

check_clean() {
	check_eq "$(find "$CG" -name 'cgperf-selftest-*' | wc -l)" 0 'cgroups left'
	check_status 1 pidof cgperf
}

test_without_a_pmu() {
	cg_make 'a b%s'
	cg_run 'a b%s' cgperf selftest -C 1 >said
	check_match "$(cat said)" '^CPU: +1, '
	check_match "$(cat said)" '^PMU: +none$'
	check_match "$(cat said)" '^PASS  faults +100[0-9][0-9] of 10000 '
	check_eq "$(grep -c '^SKIP .* the CPU has no PMU$' said)" 5
	check_match "$(cat said)" '^Cost: +[0-9.]+% of the CPU'
	check_not grep ^Read said
	check_eq "$(tail -n 1 said)" '2 passed, 0 failed, 5 skipped'
	check_clean
}

test_bad_input() {
	check_error 'cannot run on CPU 7: it is not online' cgperf selftest -C 7
	check_error "not 'all'" cgperf selftest -C all
	check_error 'takes no argument' cgperf selftest now
	rmmod cgperf
	check_error 'not loaded' cgperf selftest
	check_clean
}

test_with_cap_perfmon_alone() {
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	set -- /usr/local/bin/setpriv --reuid 65534 --regid 65534 --clear-groups
	check_error CAP_PERFMON "$@" cgperf selftest
	set -- "$@" --inh-caps +perfmon --ambient-caps +perfmon cgperf selftest
	check_error 'in a delegated cgroup' "$@"

	cg_make delegated
	chown -R 65534 "$CG/delegated"
	cg_run delegated "$@" >said
	check_match "$(cat said)" '^PASS  faults, perf '
	check_eq "$(tail -n 1 said)" '2 passed, 0 failed, 5 skipped'
	check_clean
}

# Its workers are frozen, so that only the signal can end it.
test_signals() {
	keep_to_cpu 0
	for signal in 1 2 15; do
		cg_make "p$signal"
		(echo 0 >"$CG/p$signal/cgroup.procs" && exec cgperf selftest >said 2>&1) &
		until two_words "$CG/p$signal"/cgperf-selftest-*; do :; done
		echo 1 >"$CG/p$signal/cgroup.freeze"
		echo $! >"$CG/cgroup.procs"
		kill -$signal $!
		check_status $((128 + signal)) wait $!
		check_contains "$(cat said)" interrupted
		check_clean
	done
}

test_status_shows_the_version() {
	check_contains "$(cgperf status)" "Module version: $(cgperf version | cut -d' ' -f2)"
	mount -t tmpfs none /sys/module/cgperf
	cgperf status >said || :
	umount /sys/module/cgperf
	check_contains "$(cat said)" 'Module version: unknown (this module is too old'
}
