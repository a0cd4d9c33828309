# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# For the guest tests of "cgperf serve".

URL=http://127.0.0.1:9724/metrics

serving_or_dead() {
	[ -s serve.out ] || [ ! -e "/proc/$server/cwd" ]
}

# serve OPTION...: sets $server to its pid. Its messages are in serve.err.
serve() {
	rm -f serve.out
	cgperf serve "$@" >serve.out 2>serve.err &
	server=$!
	wait_for serving_or_dead
	[ -s serve.out ] || fail "serve did not start: $(cat serve.err)"
}

stop_serving() {
	kill "$server"
	check wait "$server"
}

# get_page: a page that is newer than all that has happened, in the file "page".
get_page() {
	sleep 0.6
	wget -qO page $URL
}

# sample SERIES: its value in the page, or nothing.
sample() {
	grep -F -e "$1 " page | awk '!/^#/ { print $NF }'
}

# total, ratio EVENT ID [CPU]
total() {
	sample "container_perf_events_total{cpu=\"${3-}\",event=\"$1\",id=\"$2\"}"
}

ratio() {
	sample "container_perf_events_scaling_ratio{cpu=\"${3-}\",event=\"$1\",id=\"$2\"}"
}

# The server's anonymous memory, in KiB.
server_memory() {
	awk '/^RssAnon/ { print $2 }' "/proc/$server/status"
}
