# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# cgperf beside another user of the PMU, while both count the same known work.
#
# One of ours is a function, with another of the same name and "_count" that prints its scaled
# count of the work. One of theirs runs the command that it is given, and work_seen() prints
# how much of the work it saw.

# shellcheck source=selftests/lib/module.sh
. /selftests/lib/module.sh
# shellcheck source=selftests/lib/driver.sh
. /selftests/lib/driver.sh
# shellcheck source=selftests/lib/serve.sh
. /selftests/lib/serve.sh

WORK=300000000
WATCHDOG=/proc/sys/kernel/nmi_watchdog

# shellcheck disable=SC2119 # it has its defaults
exporter() { serve; }

# The second cgroup runs only once the other user has been gone for a second.
exporter_count() {
	get_page
	check_eq "$(ratio instructions /later)" 1 "serve's coverage afterwards"
	stop_serving
	total instructions /a
}

# free_counters: the general ones, and on AMD the watchdog's while that is off.
free_counters() {
	[ "$DRIVER/$(cat $WATCHDOG 2>/dev/null)" = amd/0 ] && echo 6 || echo "$GENERAL"
}

singles() {
	stat_start rows -x, -a --for-each-cgroup a,later \
		-e "$INSN:u,$(raw_events $(($(free_counters) - 1)))"
}

one_group() {
	stat_start rows -x, -a --for-each-cgroup a,later \
		-e "{$INSN:u,$(raw_events $(($(free_counters) - 1)))}"
}

singles_count() {
	stop rows
	check_eq "$(percent rows $INSN:u later)" 100.00 "stat's coverage afterwards"
	csv rows $INSN:u a
}

one_group_count() { singles_count; }

FOUR=$INSN:u,$INSN:u,$INSN:u,$INSN:u

pinned_on_cpu() { perf stat -x, -o other --no-scale -a -e $INSN:uD -- "$@"; }
pinned_on_task() { perf stat -x, -o other --no-scale -e $INSN:uD -- "$@"; }
stat_on_cpu() { perf stat -x, -o other --no-scale -a -e "$FOUR" -- "$@"; }
group_on_cpu() { perf stat -x, -o other --no-scale -a -e "{$FOUR}" -- "$@"; }
stat_on_task() { perf stat -x, -o other --no-scale -e "$FOUR" -- "$@"; }

# The emulated Arm sees a general counter overflow only at a tick, so samples are further apart.
PERIOD=10000000
SAMPLES="-c $((PERIOD * CPI)) -e cycles:u"

# shellcheck disable=SC2086 # a list of words
perf_record() { perf record -q -B -N --synth=no --no-bpf-event -o other -a $SAMPLES -- "$@"; }
# shellcheck disable=SC2086
cgperf_record() { cgperf record -o other --tree a $SAMPLES -- "$@" 2>/dev/null; }

# work_seen THEIRS: in instructions, by the event that saw least.
work_seen() {
	case $1 in
	perf_record)
		perf report -i other --stats | awk -v period=$PERIOD '/SAMPLE/ { n = $3 } END { print n * period }' ;;
	cgperf_record)
		cgperf report -i other --folded | awk -v period=$PERIOD '{ n += $NF } END { print n * period }' ;;
	*) awk -F, 'NF > 3 { print $1 + 0 }' other | sort -n | head -n 1 ;;
	esac
}

start_theirs() {
	rm -f ready go
	mkfifo go
	"$1" sh -c "exec <>go; : >ready; read -r _; exec work join a loop $WORK join /" &
	theirs=$!
	wait_for test -e ready
}

# beside OURS THEIRS SHARE before|after: they get that share, and our count is right.
beside() {
	cg_make a later
	[ "$4" = after ] || start_theirs "$2"
	"$1"
	[ "$4" = before ] || start_theirs "$2"
	echo 1<>go
	check wait "$theirs"
	work spin 1000 join later loop 20000000 join /
	"$1_count" >count
	share=$(work_seen "$2" | awk -v work=$WORK '{ printf "%.1f", 100 * $1 / work }')
	note "$2, started $4 $1, saw $share%; our count is $(cat count)"
	check_ge "$share" "$3" "the share of $2"
	check_near "$(cat count)" $WORK 5 "our count"
	work rmdir a rmdir later
}

# pinned_users OURS before|after
pinned_users() {
	beside "$1" pinned_on_cpu 99 "$2"
	beside "$1" pinned_on_task 99 "$2"
}

flexible_users() {
	for user in stat_on_cpu group_on_cpu perf_record cgperf_record; do
		beside "$1" $user 40 "$2"
	done
	beside "$1" stat_on_task 35 "$2"
}
