# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2154 # measure sets the other variables
#
# What whole call stacks of Debian's xz, redis and Python cost: to record and report them,
# beyond the programs' own work, and on disk.

# shellcheck source=selftests/lib/real-programs.sh
. "$here/../lib/real-programs.sh"

# spent_on COMMAND FILE: leave there what the machine has spent on it.
spent_on() {
	cost machine run sh -c "$1" >"$2" 2>errors || fail "$(cat errors)"
}

measure_profile() {
	options='-e cpu-clock -F 997 --call-graph dwarf -o profile'
	case $tool in
	perf) record="perf record -a $options" report='perf report --stdio -i profile' ;;
	*) record="cgperf record $options" report='cgperf report -i profile' ;;
	esac
	for _ in $(seq "$repeat"); do
		spent_on 'sh -e real-work' alone
		spent_on "$record -- sh -e real-work && $report >shown" spent
		grep -q _PyEval_EvalFrameDefault shown || fail "did not name Python's functions"
		sample profile-cost $(($(cat spent) - $(cat alone)))
		sample profile-size "$(wc -c <profile)"
		rm profile
	done
}

case_profile() {
	if [ "$mode" = native ] || [ "$registers" ]; then
		gap skipped cgperf "it is measured in the arm64 and x86_64 guests"
		return
	fi
	prepare_real_programs "$CG/${PREFIX}real"
	each_tool "$(echo "$tools" | tr ' ' '\n' | grep -x -e perf -e cgperf)" measure_profile
}
