# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154 # the variables are shared with measure and switch.sh
#
# The cache lines of a switch. They are counted outside the guest, by the plugin lines.c, so each
# game leaves only a line that says whose it was.

# Both CPUs play at once, in the same cgroups, and so touch whatever they have in common.
play_marked() {
	sleep 1
	work each-turn [ mark ] fork [ cpu 1 pingpong "$players" "$rounds" ] \
		cpu 0 pingpong "$players" "$rounds" wait mark-end >/dev/null
	echo "game $machine $case $tool"
}

measure_lines() {
	[ "$tool" = none ] || start_run rows
	play_marked
	[ "$tool" != none ] || return 0
	stop rows
	# One clock serves both CPUs, so a game's length is not its work.
	echo "$((rounds * 2 * 2000))" >plain-games
	check_counted rows
}

measure_deployed_lines() {
	start_deployed
	play_marked
	stop_deployed
}

case_lines() {
	in_guest_of arm64 || return 0
	flat_game 2
	cpus=0,1 rounds=3000
	each_tool "none $tools" measure_lines
}

case_lines_serve() {
	in_guest_of arm64 || return 0
	set_containers 2
	cpus=0,1 rounds=3000
	each_tool "$(deployed_tools)" measure_deployed_lines
}
