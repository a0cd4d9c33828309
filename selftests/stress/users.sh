# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154 # it shares variables with rounds
#
# The module's users. Unlike the machine's actors, these must never fail.

USERS='audit stall use_stat use_others crowd try_to_unload'
USER_DEEDS='snapshot stalled-snapshot stat-audit top serve record delays growth refused-unload'

# supervise NAME MS COMMAND...: end it by a signal, after up to MS or with the round.
# First wait until the function NAME_works succeeds, unless $early, one time in four.
supervise() {
	name=$1 limit=$2 early='' patience=600
	shift 2
	: >"$name.out" 2>"$name.err"
	"$@" >"$name.out" 2>"$name.err" &
	pid=$!
	roll 4
	[ "$roll" != 0 ] || early=1
	until [ "$early" ] || [ ! -e "/proc/$pid/cwd" ] || "${name}_works"; do
		[ $((patience -= 1)) -gt 0 ] || fail "no sign of life from $*"
		sleep 1
	done
	roll $((limit / 500))
	while [ $((roll -= 1)) -ge 0 ] && [ -e round ] && [ -e "/proc/$pid/cwd" ]; do
		sleep 0.5
	done
	pick KILL TERM
	kill -"$pick" $pid 2>/dev/null
	wait $pid 2>/dev/null
	status=$?
	case $status in 0 | 137 | 143) ;; *) fail "status $status from $*: $(cat "$name.err")" ;; esac
}

# witness NAME STALL_MS: a session that checks each of its snapshots.
witness() {
	read -r pmu <pmu.name
	# Cycles, or ten a microsecond.
	if [ "$pmu" = cpu ]; then event='0 0'; else event="$TESTPMU 10"; fi
	roll 1000000
	# shellcheck disable=SC2086 # two words
	supervise "$1" 30000 protocol audit "$roll" 1000 "$2" $event
	sed "s/.*/$1/" "$1.out" | tr _ - >>deeds
}

snapshot_works() { [ -s snapshot.out ]; }
stalled_snapshot_works() { [ -s stalled_snapshot.out ]; }
audit() { witness snapshot 0; }
stall() { witness stalled_snapshot $((length * 400)); }

stat_works() { grep -qs '^# audit' stat.err; }

# A line that the signal cut short is the last one.
check_stat_audit() {
	sed '$d' stat.err | awk '/^# audit (page-faults|context-switches|runqueue-wait) / {
		if (substr($4, 6) != substr($5, 9)) { print > "/dev/stderr"; exit 1 }
		print "stat-audit"
	}' >>deeds || fail "rows and advance differ in: cgperf stat $*"
}

use_stat() {
	pick_events 3
	first=$events
	pick_events 2
	pick "{$first},{$events}" "$first,$events" "{$events}:D,$first"
	events=page-faults,context-switches,runqueue-wait,$pick
	pick '--tree /' '--tree / --per-thread' '--tree / -A' '--tree /' '--tree s/a' \
		'-a --for-each-cgroup s,s/a,s/b'
	scope=$pick
	# shellcheck disable=SC2086 # a list of words
	supervise stat 4000 cgperf stat -x, -I 500 --audit -e "$events" $scope
	case $scope in '--tree /'*) check_stat_audit -e "$events" "$scope" ;; esac
}

top_works() { [ -s top.out ] && did top; }
record_works() { grep -qs perf_event "/proc/$pid/maps" && did record; }

serve_works() {
	wget -qO- http://127.0.0.1:9999/metrics 2>/dev/null |
		grep -q '^container_perf_events_total' && did serve
}

# They take turns, so that a short run has room for each.
use_others() {
	last=record
	[ ! -s last.name ] || read -r last <last.name
	case $last in
	record) supervise top 3000 cgperf top -I 500 ;;
	top) supervise serve 3000 cgperf serve --listen 127.0.0.1:9999 ;;
	serve) supervise record 3000 cgperf record -F 20 -o profile ;;
	esac
	[ "$early" ] || echo "$name" >last.name
}

# has_table KIB: whether the file "vmalloc" lists a table of at least that size.
has_table() {
	awk -v least=$(($1 * 1024)) '/cgperf_table_alloc/ && $2 >= least { found = 1 }
		END { exit !found }' vmalloc
}

# The tables, which other runs are using, grow from 64 to 256 KiB for "delays". Only load makes
# one grow again: here, a burst of switches among threads that each have many events.
crowd() {
	roll 4
	players=$(yes s/a | head -n 150 | paste -sd,)
	events=$(for event in page-faults minor-faults major-faults cs migrations alignment-faults; do
		printf "$event:%s\n" u k h uk uh kh ukh
	done | paste -sd,)
	# Its CPU may be offline.
	cgperf delays -x, -o pairs -- cgperf stat --tree / --per-thread -e "$events" -o /dev/null -- \
		sh -c "work cpu $roll pingpong $players 8; cat /proc/vmallocinfo" \
		>vmalloc 2>crowd.err || fail "cgperf delays: $(cat crowd.err)"
	grep -q '^s/a,' pairs && did delays
	has_table 1024 && did growth
	nap 10000
}

# It opens a session of its own first, so the module must stay.
try_to_unload() {
	protocol pinned >pinned.err 2>&1 || fail "$(cat pinned.err)"
	did refused-unload
	nap 10000
}
