# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# Checks, for host and guest tests. A failed check ends its case. Those that take
# values have a last, optional argument that says what the value is.
#
# The shell drops the status of a $(...) in an argument, and a command that fails
# usually prints nothing. So no check accepts an empty text: use check_silent.

# The verdict is kept in files, so that it also gets out of a pipeline or $(...).
fail() {
	printf '%s\n' "$*" >>"$CASE_STATE/failed"
	exit 1
}

skip() {
	printf '%s\n' "${1:?skip needs a reason}" >"$CASE_STATE/skipped"
	exit 0
}

# note TEXT: show a figure in the report.
note() {
	printf '%s\n' "$*" >>"$CASE_STATE/notes"
}

checked() {
	: >"$CASE_STATE/checked"
}

# check COMMAND...
check() {
	checked
	[ $# != 0 ] || fail "check needs a command"
	"$@" || fail "failed: $*"
}

# check_not COMMAND...: it answers "no" with status 1. Any other status is trouble,
# such as a missing command, a crash, or a file that grep cannot read.
check_not() {
	check_status 1 "$@"
}

# check_silent COMMAND...: it succeeds, and prints neither output nor errors.
check_silent() {
	checked
	[ $# != 0 ] || fail "check_silent needs a command"
	"$@" >"$CASE_STATE/printed" 2>&1 || fail "status $?: $*: $(cat "$CASE_STATE/printed")"
	[ ! -s "$CASE_STATE/printed" ] || fail "should print nothing: $*: $(cat "$CASE_STATE/printed")"
}

# check_eq ACTUAL EXPECTED
check_eq() {
	checked
	[ "$2" ] || fail "${3:-value}: got '$1', and the expected value is empty; see check_silent"
	[ "$1" = "$2" ] || fail "${3:-value}: got '$1', expected '$2'"
}

# numbers_satisfy CONDITION A B C. Anything but a plain decimal number fails it.
numbers_satisfy() {
	checked
	awk 'BEGIN {
		for (i = 1; i < ARGC; i++)
			if (ARGV[i] !~ /^-?[0-9]+(\.[0-9]+)?$/)
				exit 1
		a = ARGV[1] + 0; b = ARGV[2] + 0; c = ARGV[3] + 0
		exit !('"$1"')
	}' "$2" "$3" "$4"
}

# check_range ACTUAL LOW HIGH
check_range() {
	numbers_satisfy 'a >= b && a <= c' "$1" "$2" "$3" ||
		fail "${4:-value}: got '$1', expected $2 to $3"
}

# check_ge ACTUAL LOW
check_ge() {
	numbers_satisfy 'a >= b' "$1" "$2" 0 || fail "${3:-value}: got '$1', expected at least $2"
}

# check_le ACTUAL HIGH
check_le() {
	numbers_satisfy 'a <= b' "$1" "$2" 0 || fail "${3:-value}: got '$1', expected at most $2"
}

# check_near ACTUAL EXPECTED PERCENT: two counters that both stood still do not agree.
check_near() {
	numbers_satisfy 'b && (a > b ? a - b : b - a) * 100 <= (b < 0 ? -b : b) * c' "$1" "$2" "$3" ||
		fail "${4:-value}: got '$1', expected $2 within $3%, and not 0"
}

# check_contains TEXT PART
check_contains() {
	checked
	[ "$2" ] || fail "${3:-text}: the part to look for is empty"
	case $1 in *"$2"*) ;; *) fail "${3:-text}: no '$2' in: $1" ;; esac
}

# check_match TEXT REGEX: some line matches the extended regular expression.
check_match() {
	checked
	[ "$2" ] || fail "${3:-text}: the pattern is empty"
	printf '%s' "$1" | grep -Eq -e "$2" || fail "${3:-text}: no match for /$2/ in: $1"
}

# check_status STATUS COMMAND...
check_status() {
	_expected=$1 _status=0
	shift
	"$@" || _status=$?
	check_eq "$_status" "$_expected" "status of $*"
}

# check_error TEXT COMMAND...: it fails without a crash, and says TEXT. Sets $error.
check_error() {
	_expected=$1 _status=0
	shift
	{ error=$("$@" 2>&1 >&3 3>&-) || _status=$?; } 3>&1
	[ "$_status" != 0 ] || fail "should have failed: $*"
	case $_status in 126 | 127) fail "could not be run: $*: $error" ;; esac
	# 129 is not SIGHUP here, but a command line that cannot be used.
	[ "$_status" -le 129 ] || [ "$_status" -gt 192 ] || fail "killed by a signal: $*: $error"
	check_contains "$error" "$_expected" "error from $*"
}

# wait_for COMMAND...: until it succeeds; the case fails after 30 seconds or more.
wait_for() {
	retry 600 "$@" || fail "gave up waiting for: $*"
}

# csv FILE EVENT [CGROUP [FIELD]]: print that field of each matching row of "stat -x,".
# FIELD is value (the default), unit, runtime, percent, metric or metric-unit.
csv() {
	EVENT=$2 CGROUP=${3-} FIELD=${4:-value} awk -F, '
	BEGIN {
		cgroup = ENVIRON["CGROUP"]
		named = cgroup != ""
		at["value"] = -2; at["unit"] = -1; at["runtime"] = named + 1
		at["percent"] = named + 2; at["metric"] = named + 3; at["metric-unit"] = named + 4
		if (!(ENVIRON["FIELD"] in at))
			exit
	}
	{
		for (i = 3; i <= NF; i++)
			if ($i == ENVIRON["EVENT"] && (!named || $(i + 1) "" == cgroup)) {
				print $(i + at[ENVIRON["FIELD"]])
				found = 1
				next
			}
	}
	END { exit !found }' "$1" || fail "no ${4:-value} for '$2' in '${3-}': $(head -n 20 "$1")"
}

# csv_sum FILE EVENT [CGROUP [FIELD]]: the sum over those rows, rounded to an integer.
csv_sum() {
	csv "$@" | awk '!/^[0-9.]+$/ { bad = $0 } { sum += $0 }
		END { if (bad) print bad; else printf "%.0f\n", sum }'
}
