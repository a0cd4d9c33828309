# SPDX-License-Identifier: GPL-2.0
# cgperf record --switch-output, and diff --by function on what it wrote.
# needs: icount not=debug timeout=400

# shellcheck source=selftests/lib/profile.sh
. /selftests/lib/profile.sh

test_no_sample_falls_between_files() {
	cg_make a
	cgperf record -e page-faults:u -c 1 --tree a --switch-output 1s -- \
		work join a repeat 35 [ faults 100 sleep 100 ]
	set -- cgperf.data*
	check_eq $# 4 files
	check_match "$1" '^cgperf.data.20[0-9]{14}$'
	for file; do
		cgperf report -i "$file" --folded
	done >all
	check_eq "$(awk '/faults [0-9]*$/ { n += $NF } END { print n }' all)" 3500
}

test_only_the_newest_files_stay() {
	: >cgperf.data.2001010100000000
	cgperf record -e page-faults:u --switch-output 1s --switch-max-files 2 -- sleep 4.5 2>err
	check_eq "$(grep -c wrote err)" 5
	check_eq "$(echo cgperf.data.*)" \
		"cgperf.data.2001010100000000 $(sed -n 's/.*wrote \([^:]*\):.*/\1/p' err | tail -n 2 | xargs)"
}

test_samples_outlast_a_failed_write() {
	cg_make a
	mkdir out
	start rec cgperf record -e page-faults:u -c 1 --tree a --switch-output 2s -o out/p
	mv out away
	work join a faults 100
	wait_for grep -q 'cannot write out/p' rec.err
	mv away out
	stop rec
	mv out/p.* cgperf.data
	check_range "$(hits a)" 100 105
}

test_a_costlier_function_heads_the_diff() {
	RECORD='--tree a'
	for run in 'first 150' 'again 150' 'slow 180'; do
		profile hot f 200 g "${run#* }" library 50
		mv cgperf.data "${run% *}"
	done
	check_contains "$(cgperf diff --by function first again)" '# 0 of '
	cgperf diff --by function first slow >changes
	note "$(sed -n 8p changes)"
	check_match "$(sed -n 8p changes)" ' \+(29|3[01])\.[0-9]+   g hot$'
}
