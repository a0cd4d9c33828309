# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154 # the variables are shared with measure and switch.sh
#
# The cache lines of a switch. They are counted outside the guest, by the plugin lines.c, so each
# game leaves only a line that says whose it was.

# Both CPUs play at once, in the same cgroups, and so touch whatever they have in common.
play_marked() {
	sleep 1
	work each-turn [ mark ] fork [ cpu 1 pingpong "$players" "$rounds" ] \
		cpu 0 pingpong "$players" "$rounds" wait mark-end >games
	echo "game $machine $case $tool"
	[ "$tool" != none ] || cp games plain-games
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

has_plugin() {
	[ "$mode/$machine" = guest/arm64 ] || gap skipped cgperf "it is for the arm64 guest"
	[ "$mode/$machine" = guest/arm64 ]
}

case_lines() {
	has_plugin || return 0
	flat_game 2
	cpus=0,1 rounds=3000
	each_tool "none $tools" measure_lines
}

case_lines_serve() {
	has_plugin || return 0
	set_containers 2
	cpus=0,1 rounds=3000
	each_tool "$(deployed_tools)" measure_deployed_lines
}
