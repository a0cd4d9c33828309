# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# Helpers for guest tests.

CG=/sys/fs/cgroup

# cg_make CGROUP...: with their parents.
cg_make() {
	(cd $CG && mkdir -p -- "$@")
}

# cg_run CGROUP COMMAND...: run it there, exec and all. "work join" is more exact.
cg_run() {
	(echo 0 >"$CG/$1/cgroup.procs" && shift && exec "$@")
}

cg_populated() {
	grep -qx 'populated 1' "$CG/$1/cgroup.events"
}

# keep_to_cpu CPU: this case, and what it starts from now on. A case is not "$$".
keep_to_cpu() {
	read -r _self _ </proc/self/stat
	taskset -p $((1 << $1)) "$_self" >/dev/null
}

# promote_softirqs CPU PRIORITY: make that CPU's ksoftirqd real-time; 0 goes back.
promote_softirqs() {
	work promote "$(grep -lsx "ksoftirqd/$1" /proc/[0-9]*/comm | cut -d/ -f3)" "$2"
}

# Stock perf finds no cgroup until a controller has been enabled once.
prepare_perf() {
	echo +pids >$CG/cgroup.subtree_control
}

# reload_module [PARAMETER...]: for the rest of this case.
# shellcheck disable=SC2120 # the tests pass them
reload_module() {
	: >"$CASE_STATE/reloaded"
	wait_for unload cgperf
	load_module "$@" || fail "cgperf.ko will not load with: $*"
}

started_or_dead() {
	[ -e "$1.ready" ] || [ ! -e "/proc/$(cat "$1.pid")/cwd" ]
}

# start NAME COMMAND...: run "COMMAND -- WAITER" in the background, and return once
# the waiter runs, and so is being counted. COMMAND's pid is in NAME.pid, and what
# it prints is in NAME.out and NAME.err.
start() {
	_name=$1
	shift
	rm -f "$_name.ready" "$_name.stop"
	mkfifo "$_name.stop"
	# shellcheck disable=SC2016 # for the waiter to expand
	"$@" -- sh -c 'exec <>"$0.stop"; : >"$0.ready"; read -r _' "$_name" \
		>"$_name.out" 2>"$_name.err" &
	echo $! >"$_name.pid"
	wait_for started_or_dead "$_name"
	[ -e "$_name.ready" ] || fail "did not start: $*: $(cat "$_name.err")"
}

# stop NAME: end the waiter, and wait for COMMAND, which must succeed.
stop() {
	echo 1<>"$1.stop"
	wait "$(cat "$1.pid")" || fail "$1 ended with status $?: $(cat "$1.err")"
}

# stat_start NAME OPTION...: start "cgperf stat"; after "stop NAME" its rows are in NAME.
stat_start() {
	_name=$1
	shift
	start "$_name" cgperf stat -o "$_name" "$@"
}

# Print the sysctls that tests change, each as FILE:VALUE.
settings() {
	grep -s . /proc/sys/kernel/sched_rt_runtime_us /proc/sys/kernel/nmi_watchdog \
		/proc/sys/kernel/perf_event_paranoid /proc/sys/fs/protected_symlinks \
		/proc/sys/kernel/timer_migration /proc/sys/net/ipv4/tcp_wmem
}

restore_settings() {
	[ "$(settings)" != "$first_settings" ] || return 0
	settings >"$CASE_STATE/settings"
	echo "$first_settings" | grep -vxFf "$CASE_STATE/settings" | while IFS=: read -r _file _value; do
		echo "$_value" >"$_file" || fail "cannot restore $_file"
	done
}

# Which files share a guest depends on their times, so none may inherit a controller.
disable_controllers() {
	read -r _controllers <$CG/cgroup.subtree_control
	for _controller in $_controllers; do
		echo "-$_controller" >$CG/cgroup.subtree_control
	done
}

before_cases() {
	disable_controllers
	first_settings=$(settings)
	list_processes
	# shellcheck disable=SC2154 # set just above
	survivors=$processes
}

# The kernel makes interrupts of its own for a task's move, so count the calls of our handler.
watch_move_interrupts() {
	echo 'p:moved cgperf:cgperf_slice_recheck' >/sys/kernel/tracing/kprobe_events
	echo 1 >/sys/kernel/tracing/events/kprobes/moved/enable
}

move_interrupts() {
	awk '$1 == "moved" { print $2 }' /sys/kernel/tracing/kprobe_profile
}

unwatch_move_interrupts() {
	echo 0 >/sys/kernel/tracing/events/kprobes/moved/enable
	: >/sys/kernel/tracing/kprobe_events
}

remove_cgroups() {
	find $CG -mindepth 1 -depth -type d -exec rmdir {} + 2>/dev/null
}

# Give the next case the guest as this one found it.
after_case() {
	# This runs in a subshell, which is not one of the survivors.
	read -r _self _ </proc/self/stat
	retry 200 kill_all_but "$survivors $_self" ||
		fail "the case left processes that will not die"
	restore_settings
	for _cpu in /sys/devices/system/cpu/cpu*/online; do
		[ ! -e "$_cpu" ] || { read -r _online <"$_cpu" && [ "$_online" = 1 ]; } ||
			echo 1 >"$_cpu"
	done
	retry 100 remove_cgroups || fail "the case left cgroups that cannot be removed"
	if [ -e "$CASE_STATE/reloaded" ] || [ ! -e /sys/module/cgperf ]; then
		reload_module
	fi
	wait_for unload cgperf_testpmu
}
