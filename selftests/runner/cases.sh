# SPDX-License-Identifier: GPL-2.0
# Each check can fail, and each way for a test to go wrong is counted as a failure.

# verdict BODY: print the totals for a file whose one case is BODY.
verdict() {
	printf '%s() {\n%s\n}\n' test_it "$1" >case.sh
	{ echo '@file case'; "$TOP/selftests/lib/run-cases" case.sh; } | totals
}

totals() {
	gawk -f "$TOP/selftests/lib/tap.awk" | tail -n 1
}

test_checks_pass() {
	check_eq "$(verdict 'check true; check_not false; check_eq a a; check_range 1.5 1 2
		check_near 101 100 1; check_ge 2 2; check_le 2 2; check_contains abc b
		check_match abc ^a.c; check_status 1 false; check_error nowhere ls nowhere
		check_silent true')" '1 passed, 0 failed, 0 skipped'
}

# each_fails: each line of input is the body of a case that must fail.
each_fails() {
	while read -r body; do
		check_eq "$(verdict "$body")" '0 passed, 1 failed, 0 skipped' "$body"
	done
}

test_checks_fail() {
	each_fails <<-'EOF'
		check false
		check_not true
		check_eq a b
		check_range 3 1 2
		check_range '' 0 2
		check_range '<not counted>' 0 2
		check_near 98 100 1
		check_ge 1 2
		check_le 10 9
		check_contains abc '*'
		check_match abc ^b
		check_status 0 false
		check_silent false
		check_silent echo
		check_silent sh -c 'echo oops >&2'
		check_error oops sh -c 'echo oops >&2'
		check_error elsewhere ls nowhere
		check_error oops sh -c 'echo oops >&2; kill -ABRT $$'
		check true; check_eq a b | cat
		check true; false; true
		check true; exit 0
		check true; echo 1,,e,a >rows; csv rows e b
		true
	EOF
}

# The shell's messages are hidden, so that it is the check that must notice.
test_a_broken_command_satisfies_no_check() {
	sed 's/^/exec 2>hidden; /' <<-'EOF' | each_fails
		check $(missing)
		check_not missing
		check_not sh -c 'kill -SEGV $$'
		check_not grep word missing
		check_silent missing
		check_silent $(missing)
		check_silent sh -c 'kill -SEGV $$'
		check_eq "$(missing)" ''
		check_eq "$(missing)" "$(missing)"
		check_near "$(missing | wc -l)" "$(missing | wc -l)" 1
		check_contains abc "$(missing)"
		check_match abc "$(missing)"
		check_match "$(missing)" '^[0-9]*$'
		check_error missing missing
		: >plain; check_error plain ./plain
	EOF
}

test_a_broken_command_is_seen_where_its_status_is_lost() {
	each_fails <<-'EOF'
		check_eq "$(missing | wc -l)" 0
		check_eq "$(sh -c 'kill -SEGV $$' | wc -l)" 0
		check_eq "$(sh -c 'echo a; kill -ABRT $$')" a
		missing || check true
	EOF
}

test_skip() {
	check_eq "$(verdict 'skip "no reason"')" '0 passed, 0 failed, 1 skipped'
}

test_files_that_die() {
	for tap in '' '1..0' '1..2\nok 1 - a' '1..1\nok 1 - a\n@status 134'; do
		check_contains "$(printf '@file f\n%b\n' "$tap" | totals)" ' 1 failed' "$tap"
	done
}

test_csv() {
	printf '%s\n' '1.0,5,,faults,a,70,100.00,,' '1.0,6,,faults,b,80,50.00,,' \
		'2.0,7,,faults,a,90,100.00,1.5,K/sec' >rows
	check_eq "$(csv_sum rows faults a)" 12
	check_eq "$(csv rows faults b percent)" 50.00
	check_eq "$(csv rows faults a metric | tail -n 1)" 1.5
}
