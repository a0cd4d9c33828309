# SPDX-License-Identifier: GPL-2.0
# The benchmark's native mode, with this guest as the user's machine.
# needs: x86_64 icount perf not=debug slow

bench() {
	/selftests/bench/run --native --output out --repeat 3 "$@"
}

test_loads_the_module_only_when_asked() {
	prepare_perf
	check_error 'loaded already' bench --load /cgperf.ko
	check unload cgperf
	check_error 'not loaded' bench
	check_not test -e /sys/module/cgperf

	check bench --load /cgperf.ko --case idle,cgroups-2 --tool perf,cgperf
	cp out/results.txt table
	check_contains "$(cat table)" 'in nanoseconds'
	figure='[1-9][0-9,]* \([0-9,]+\)'
	check_match "$(cat table)" "^2 cgroups +$figure +$figure +- +$figure +-$"
	check_match "$(cat out/results.json)" '"cgperf", "quantity": "added".*"samples": 3'
	check grep -q '</svg>' out/results.svg
	check_not test -e /sys/module/cgperf
	check_silent find "$CG" -mindepth 1 -type d
}

test_leaves_a_loaded_module_alone() {
	check bench --repeat 1 --case idle,scale-1000 --tool cgperf-tree >table
	check_match "$(cat table)" '^skipped .* idle .* needs --load'
	check_match "$(cat table)" '^start to exit, CPU ms .* [1-9][0-9.]*$'
	check test -e /sys/module/cgperf
	check_silent find "$CG" -mindepth 1 -type d
}
