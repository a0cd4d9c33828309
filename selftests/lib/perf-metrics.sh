# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# The guest's side of runner/perf-metrics.sh, which gives it perf's files and a perf with them.

tar -xf /usr/local/bin/files.tar
mkdir /sys/fs/cgroup/job
echo +pids >/sys/fs/cgroup/cgroup.subtree_control

# in_job PROGRAM OPTION...: JSON rows of a loop in the cgroup, which outlasts many turns.
in_job() {
	_program=$1
	shift
	"$_program" stat -j -o rows -a --for-each-cgroup job "$@" -- \
		work join job loop 300000000 join / >/dev/null
}

# value_in_rows METRIC
value_in_rows() {
	sed -En "s/.*\"metric-value\" : \"([^\"]*)\", \"metric-unit\" : \"(.* )?$1\".*/\\1/p" rows
}

# compare METRIC...: a line for each, with its name, perf's value and cgperf's.
compare() {
	for _metric; do
		in_job perf-with-tables --metric-no-threshold -M "$_metric"
		_theirs=$(value_in_rows "$_metric")
		in_job cgperf --metric-file x86 -M "$_metric"
		echo "compared $_metric $_theirs $(value_in_rows "$_metric")"
	done
}

# Count every metric that "list" offers, a few at a time, and print those that get a value.
count_all() {
	cgperf list --metric-file x86 metric >listed
	awk '/^  [^ ]/ { name = $1; offered[name] } /^ *Not on this/ { delete offered[name] }
		END { for (name in offered) print name }' listed | sort >offered
	sed 's/^/offered /' offered
	xargs -n 5 <offered | tr ' ' , | while read -r _names; do
		in_job cgperf --metric-file x86 -M "$_names" &&
			sed -En 's/.*"metric-value" : "[-0-9.]+", "metric-unit" : "(.* )?([^ "]+)"\}/counted \2/p' rows
	done
}
