# SPDX-License-Identifier: GPL-2.0
#
# Did a tool really count the games? The first file has their lengths in ns with no
# tool, and the second is its CSV. Each of the cgroups in "counted", or the whole
# system, needs a count of every event. Its largest, which is in cycles,
# instructions or time, must reach "share" of its part of the games.

function refuse(why) {
	print why
	refused = 1
	exit 1
}

BEGIN {
	nr_cgroups = split(counted, list, ",")
	for (i = 1; i <= nr_cgroups; i++) {
		largest[list[i]] = 0
		siblings += list[i] !~ /\//
	}
	if (!nr_cgroups)
		largest[""] = 0
	nr_events = split(events, list, ",")
	# Each of several groups has a cgroup to itself.
	nr_events /= events ~ /[{]/ ? nr_cgroups : 1
	gsub(/[{}]/, "", events)
	for (i = split(events, list, ","); i; i--)
		asked[list[i]] = 1
}

FNR == NR {
	split($0, game, " ")
	ns += game[1]
	next
}

{
	for (at = 3; at <= NF && !($at in asked); at++)
		;
	cgroup = nr_cgroups ? $(at + 1) : ""
	if (at > NF || !(cgroup in largest))
		next
	if ((coverage && $(at - 2) !~ /^[0-9]/) || $(at + (nr_cgroups ? 3 : 2)) + 0 < coverage + 0)
		refuse($0)
	if (!((cgroup, $at) in total))
		seen[cgroup]++
	total[cgroup, $at] += $(at - 2) * ($(at - 1) == "msec" ? 1e6 : 1)
	if (total[cgroup, $at] > largest[cgroup])
		largest[cgroup] = total[cgroup, $at]
}

END {
	if (refused)
		exit 1
	least = share * ns / (siblings ? siblings : 1)
	for (cgroup in largest) {
		if (seen[cgroup] != nr_events)
			refuse("'" cgroup "' has " (seen[cgroup] + 0) " of " nr_events " events")
		if (largest[cgroup] < least)
			refuse(sprintf("'%s' has %.0f, not %.0f", cgroup, largest[cgroup], least))
	}
}
