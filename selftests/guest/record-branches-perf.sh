# SPDX-License-Identifier: GPL-2.0
# cgperf diff agrees with stock perf diff --stream.
# needs: model=intel icount perf package=binutils:addr2line not=debug timeout=400 slow

# shellcheck source=selftests/lib/branches.sh
. /selftests/lib/branches.sh

OLD='/usr/hot/paths left 4500 right 1500 third 1200'
NEW='/usr/hot/new/paths left 1500 right 4500 third 1200'

# streams: "SECTION:LINES OLD% NEW%" for each stream of a diff. perf leaves several passes
# of a loop in its stream, so the lines are cut to the first.
streams() {
	awk 'function flush(    period, i, key) {
		for (period = 2; period < n; period += 2) {
			for (i = period; i < n && line[i] == line[i - period]; i++);
			if (i == n)
				break
		}
		for (i = 0; i < period && i < n; i++)
			key = key ":" line[i]
		if (n)
			print section key, old, new
		n = 0
	}
	BEGIN { n = 0 }
	/^\[/ { flush(); section = $2 == "Matched" ? "both" : $5 }
	/^hot chain/ { flush() }
	/hits:/ {
		split($0, side, "\t")
		sub(/.*hits: /, "", side[1]); sub(/.*hits: /, "", side[2])
		old = side[1] + 0; new = side[2] + 0
	}
	/paths.c:/ { sub(/.*paths.c:/, ""); line[n++] = $1 }
	END { flush() }' | sort
}

perf_branches() {
	file=$1
	shift
	unthrottled perf record -q -b -e cycles:u -c $PERIOD --no-buildid --no-bpf-event -o "$file" -- "$@"
}

# shellcheck disable=SC2086 # they are several words
test_same_streams_and_percents_as_perf() {
	branches old -b $OLD
	branches new -b $NEW
	perf_branches perf-old $OLD
	perf_branches perf-new $NEW
	cgperf diff old new | streams >ours
	perf diff --stream perf-old perf-new | streams >theirs
	note "cgperf: $(xargs <ours)"
	note "perf:   $(xargs <theirs)"
	check_ge "$(wc -l <theirs)" 5
	check_eq "$(cut -d' ' -f1 ours)" "$(cut -d' ' -f1 theirs)"
	check_le "$(paste ours theirs | awk '{ for (i = 2; i <= 3; i++) {
		gap = $i > $(i + 3) ? $i - $(i + 3) : $(i + 3) - $i
		if (gap > most) most = gap } } END { printf "%.2f", most }')" 1.5 'points apart'
}
