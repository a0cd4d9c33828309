# SPDX-License-Identifier: GPL-2.0
# Only those whom perf_event_open() admits may count, and the exporter sheds CAP_SYS_ADMIN.
# needs: x86_64 package=util-linux:setpriv

# shellcheck source=selftests/lib/serve.sh
. /selftests/lib/serve.sh

paranoid() {
	echo "$1" >/proc/sys/kernel/perf_event_paranoid
}

# holding CAPABILITIES COMMAND...: run it as nobody, with those alone, as systemd would.
holding() {
	caps=-all$1
	shift
	/usr/local/bin/setpriv --reuid 65534 --regid 65534 --clear-groups --bounding-set "$caps" \
		--inh-caps "$caps" --ambient-caps "$caps" "$@"
}

test_cap_perfmon_alone_follows_the_setting() {
	paranoid 3
	for command in 'stat -a true' status 'top --interval-count 1' 'record -e cpu-clock -o /dev/null true'; do
		# shellcheck disable=SC2086 # a list of words
		check_error 'kernel.perf_event_paranoid is 3, which takes root or CAP_SYS_ADMIN' \
			holding ,+perfmon cgperf $command >/dev/null
	done
	paranoid 2
	holding ,+perfmon cgperf stat -x, -e faults --tree / true 2>rows
	check_ge "$(csv rows faults /)" 1
	check_contains "$(holding ,+perfmon cgperf status)" 'No group is attached'
}

test_no_capability_at_any_setting() {
	paranoid 2
	check_error 'kernel.perf_event_paranoid is 2; run as root, or with CAP_PERFMON' \
		holding '' cgperf stat -a true
	check_error 'in a user namespace' unshare -r cgperf stat -a true
	paranoid -1
	check_error 'permission denied: run as root, or with CAP_PERFMON' holding '' cgperf stat -a true
}

test_a_seccomp_filter_bars_even_root() {
	check_error 'a seccomp filter' bar-perf cgperf stat -a true
	check_error 'a seccomp filter' bar-perf cgperf status >/dev/null
	check_error 'a seccomp filter' bar-perf timeout 10 cgperf serve
}

test_no_descriptor() { check protocol no_descriptor; }
test_perfmon_alone() { check protocol perfmon_alone; }
test_wrong_descriptors() { check protocol wrong_descriptors; }
test_borrowed_descriptor() { check protocol borrowed_descriptor; }

# check_exporter [COMMAND...]: run it through that. --names gives it a second thread.
check_exporter() {
	paranoid 3
	cg_make job
	"$@" cgperf serve --names --tree job -e page-faults >serve.out 2>serve.err &
	retry 200 test -s serve.out || fail "serve did not start: $(cat serve.err)"
	cat /proc/"$(pidof cgperf)"/task/*/status >threads
	check_ge "$(grep -c '^CapBnd' threads)" 2 threads
	grep '^Cap' threads | while read -r name mask; do
		check_eq $((0x$mask >> 21 & 1)) 0 "CAP_SYS_ADMIN in $name"
	done

	rmdir "$CG/job"
	get_page
	check_contains "$(cat serve.err)" "cgroup 'job' was removed"
	work mkdir job sleep 1500 join job faults 1000 join /
	get_page
	check_range "$(awk '/^container_perf_events_total.*id="\/job"/ { print $NF }' page)" 1000 1020
}

test_the_exporter_as_root() { check_exporter; }
test_the_exporter_as_its_unit_runs_it() { check_exporter holding ,+perfmon,+sys_admin,+setpcap; }

test_the_exporter_with_fewer_capabilities() {
	paranoid 3
	check_error 'kernel.perf_event_paranoid is 3' holding ,+perfmon timeout 10 cgperf serve
	check_error 'CAP_PERFMON is needed too' holding ,+sys_admin timeout 10 cgperf serve
	holding ,+perfmon,+sys_admin cgperf serve -e page-faults >serve.out &
	wait_for test -s serve.out
	check_eq "$(awk '/^(CapPrm|NoNewPrivs)/ { print $2 }' /proc/"$(pidof cgperf)"/status | xargs)" \
		'0000004000000000 1'
}
