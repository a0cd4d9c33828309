# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# Profiles with known contents, for host tests.

# profile_heading [EVENT]
profile_heading() {
	printf '%s\t%s\n' cgperf-profile 1 event "${1:-cycles}" tree / frequency 0 period 1000 \
		duration 2500000000 lost 0 throttled 0 unnamed 0
}

# make_profile FILE [EVENT]: from lines of "CGROUP|HITS|FRAME|FRAME...", outermost first.
# A frame is SYMBOL, SYMBOL@OBJECT or @OBJECT@OFFSET.
make_profile() {
	{
		profile_heading "${2-}"
		LC_ALL=C awk -F'|' -v OFS='\t' '
		!($1 in id) { print "cgroup", id[$1] = ++cgroups, $1 }
		{
			stream = "stream" OFS id[$1] OFS $2 OFS $2
			for (i = 3; i <= NF; i++) {
				if (!($i in number)) {
					number[$i] = frames++
					split($i, part, "@")
					print "frame", part[2] ? part[2] : "/bin/app", part[1], part[3] + 0
				}
				stream = stream OFS number[$i]
			}
			print stream
			total += $2
		}
		END { print "end", total + 0 }'
	} | gzip >"$1"
}
