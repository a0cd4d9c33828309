# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154 # the variables are shared with measure and switch.sh
#
# Where registers trap: how much each tool slows work that switches 20,000 times a second.

# play_paced ROUNDS: leave the game in the file "game", and its ns for a switch in $each.
play_paced() {
	work cpu 0 each-turn [ loop "$loop" ] pingpong "$players" "$1" >game
	each=$(awk '{ printf "%.2f", $1 / $2 }' game)
}

# Fill each turn up to 50 microseconds, and time that with no tool.
set_paced_game() {
	[ "$machine" = kvm-guest ] || { gap skipped cgperf "it is for kvm-guest"; return 1; }
	flat_game 2
	settle
	loop=0
	play_paced 2000
	loop=$((50000 - ${each%.*}))
	play_paced "$rounds"
	plain=$each
	cp game plain-games
}

# calculate EXPRESSION
calculate() {
	awk "BEGIN { printf \"%.2f\", $1 }"
}

sample_slowdown() {
	sample lost "$(calculate "$each - $plain")"
	sample slowdown "$(calculate "($each / $plain - 1) * 10000")"
}

measure_paced() {
	start_run rows
	for _ in $(seq "$repeat"); do
		sleep 1
		play_paced "$rounds"
		sample_slowdown
	done
	stop rows
	check_counted rows
}

# scrape FILE
scrape() {
	wget -qO "$1" "$(grep -o 'http://[^ ]*' url)"
}

# growth SERIES: from the file "before" to "page".
growth() {
	awk -v series="$1" '$1 == series { sum += FILENAME == "page" ? $2 : -$2 }
		END { printf "%.9f", sum }' before page
}

check_served() {
	for cgroup in $(echo "$players" | tr , ' '); do
		count=$(growth "container_perf_events_total{cpu=\"\",event=\"instructions\",id=\"/$cgroup\"}")
		share=$(calculate "$count / ($plain * $rounds) * 100")
		case ${share%.*} in 9? | 10?) ;; *) fail "$cgroup has $share% of its instructions" ;; esac
	done
}

# The game is long enough for some dozens of rests.
measure_serve() {
	rounds=$((rounds * 8))
	cgperf serve --listen 127.0.0.1:0 >url &
	wait_for test -s url
	for _ in $(seq "$repeat"); do
		sleep 1
		scrape before
		play_paced "$rounds"
		scrape page
		check_served
		sample_slowdown
		reported=$(calculate "$(growth cgperf_overhead_seconds_total) * 1e9 / (2 * $rounds)")
		error=$(calculate "($reported / ($each - $plain) - 1) * 10000")
		sample reported "$reported"
		sample misreported "${error#-}"
	done
}

case_paced() {
	set_paced_game || return 0
	each_tool "$tools" measure_paced
}

case_paced_serve() {
	case " $tools " in *' cgperf '*) ;; *) return 0 ;; esac
	set_paced_game || return 0
	each_tool cgperf measure_serve
}
