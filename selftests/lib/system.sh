# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# Processes and modules in a guest: for its init, and for the tests.

# Set $processes to the ids of all but kernel threads and zombies.
list_processes() {
	processes=
	for _dir in /proc/[0-9]*; do
		for _exe in "$_dir"/task/*/exe; do
			[ -e "$_exe" ] || continue
			processes="$processes ${_dir#/proc/}"
			break
		done
	done
}

# kill_all_but PIDS: succeeds if there was nothing left to kill.
kill_all_but() {
	_found=0
	list_processes
	for _pid in $processes; do
		case " $1 " in *" $_pid "*) continue ;; esac
		kill -KILL "$_pid" 2>/dev/null
		_found=1
	done
	return $_found
}

unload() {
	[ ! -e "/sys/module/$1/initstate" ] || rmmod "$1" 2>/dev/null
}

# load_module [PARAMETER...]: load cgperf.ko with run-vm's --module-args, then these.
# shellcheck disable=SC2046,SC2120 # one word for each parameter
load_module() {
	insmod /cgperf.ko $(cat /etc/module-args) "$@"
}
