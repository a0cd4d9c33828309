# SPDX-License-Identifier: GPL-2.0
# The commands of the guide, on the containers that it names.

# shellcheck source=selftests/system/lib
. /opt/cgperf/selftests/system/lib

test_each_command_does_what_the_guide_says() {
	systemctl stop cgperf
	rm -rf $DROP_INS
	make_image
	# Both want most of one CPU. A task that runs less is let in at once, and hardly waits.
	container billing-api -d --cpuset-cpus 0 -- name api repeat forever [ spin 20 sleep 5 ]
	container batch-job -d --cpuset-cpus 0 -- name batch repeat forever [ spin 20 sleep 5 ]
	sed -n '/^    \$ /{ s///; s/sudo //; p; }' /opt/cgperf/Documentation/guide.rst >commands
	check_ge "$(wc -l <commands)" 13
	while IFS= read -r command; do
		echo "\$ $command" >>said
		# The host may be slow to start the exporter.
		case $command in *wget*) wait_for get_page ;; esac
		sh -c "$command" </dev/null >>said 2>&1 || fail "status $?: $command: $(tail -n 20 said)"
	done <commands
	podman kill billing-api batch-job
	[ -z "${TRACE-}" ] || note "$(cat said)"

	check_not grep 'cgperf: warning: some containers' said
	check_match "$(cat said)" 'billing-api waited for a CPU .*behind batch-job' why
	check_match "$(cat said)" '^ +[0-9.]+ .*     batch-job$' top
	check_match "$(cat said)" '^ +api-[0-9]+ .* task-clock +billing-api/container ' threads
	check_match "$(cat said)" '% +batch-job/container$' delays
	[ ! -e /sys/devices/cpu ] ||
		check_match "$(cat said)" 'instructions +batch-job +# +0\.(49|50|51) +insn per cycle' IPC
	check_match "$(cat said)" '\bdo_spin\b' report
	check_match "$(cat said)" '^container_perf_events_total.*,name="billing-api".*\} [1-9]' export
}
