# SPDX-License-Identifier: GPL-2.0
# cgperf diff, on profiles with known contents.

# shellcheck source=selftests/lib/make-profile.sh
. "$TOP/selftests/lib/make-profile.sh"

# summary OPTION...: each section's initial, and the innermost function of each of its streams.
summary() {
	cgperf diff "$@" | awk '/^\[/ { print $2 == "Matched" ? "M:" : $5 == "old" ? "O:" : "N:" }
		ruled { print $1 } { ruled = /-----/ }' | xargs
}

test_layout() {
	printf '%s\n' 'a|30|main|slower' 'a|70|main|went' | make_profile old
	printf '%s\n' 'a|150|main|slower' 'a|50|main|came' | make_profile new
	tr '|' '\t' >want <<-'EOF'

		[ Matched hot streams ]

		hot chain pair 1:
		                       hits: 30.00%|      hits: 75.00%, change: +45.00%
		        ---------------------------|        ---------------------------
		                         slower app|                         slower app
		                           main app|                           main app

		[ Hot streams in old perf data only ]

		hot chain 1:
		                       hits: 70.00%
		        ---------------------------
		                           went app
		                           main app

		[ Hot streams in new perf data only ]

		hot chain 1:
		                                   |                       hits: 25.00%
		                                   |        ---------------------------
		                                   |                           came app
		                                   |                           main app
	EOF
	cgperf diff old new | grep -v '^#' >got
	check diff want got
}

test_a_partner_is_sought_among_all_streams() {
	printf '%s\n' 'a|9000|f' 'a|999|g' 'a|1|h' | make_profile old
	printf '%s\n' 'a|1|f' 'a|499|g' 'a|9500|h' | make_profile new
	check_eq "$(summary --top 1 old new)" 'M: h f O: N:'
	check_eq "$(summary old new)" 'M: h f g O: N:'
	check_eq "$(summary --percent-limit 92 old new)" 'M: h O: N:'
}

test_sections_are_sorted_by_heat() {
	seq 7 | sed 's/.*/a|&|old&/' | make_profile old
	seq 7 | sed 's/.*/a|&|new&/' | make_profile new
	check_eq "$(summary old new)" 'M: O: old7 old6 old5 old4 old3 N: new7 new6 new5 new4 new3'
}

test_a_rebuild_does_not_part_streams() {
	printf '%s\n' 'a|2|@/lib/libc.so.6@100|f@/v1/libz.so.1.2' 'a|1|g@/v1/one' | make_profile old
	printf '%s\n' 'a|2|@/lib/libc.so.6@200|f@/v2/libz.so.1.3' 'a|1|g@/v1/other' | make_profile new
	check_eq "$(summary old new)" 'M: f O: g N: g'
}

test_cgroups() {
	printf '%s\n' 'a/x|3|f' 'a|1|g' 'b|1|f' 'b|2|h' | make_profile old
	printf '%s\n' 'a|1|g' 'b|1|i' | make_profile new
	check_eq "$(summary --cgroup a --against b old)" 'M: f O: g N: h'
	check_eq "$(summary --cgroup a --against b old new)" 'M: O: f g N: i'
	check_eq "$(summary --cgroup a old new)" 'M: g O: f N:'
	check_error "new has no samples in cgroup 'a/x'" cgperf diff --cgroup a/x old new
}

test_different_events_get_a_warning() {
	echo 'a|1|f' | make_profile old cycles
	echo 'a|1|f' | make_profile new page-faults
	check_contains "$(cgperf diff old new 2>&1)" 'different events, cycles and page-faults'
}
