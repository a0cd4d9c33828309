# SPDX-License-Identifier: GPL-2.0
# For Debian's own programs, cgperf's stacks and functions are those of stock perf.
# needs: icount perf not=debug timeout=1500 slow
# needs: package=xz-utils:xz package=python3.11-minimal:python3.11
# needs: package=redis-server package=redis-tools:redis-benchmark

# shellcheck source=selftests/lib/profile.sh
. /selftests/lib/profile.sh
# shellcheck source=selftests/lib/real-programs.sh
. /selftests/lib/real-programs.sh

# perf_stacks PROGRAM: a line "1 LEAF-OBJECT LEAF-FUNCTION WHOLE" for each of perf's samples.
perf_stacks() {
	awk -v program="$1" '/^[^ \t]/ { ours = $1 == program; leaf = ""; whole = 0; next }
		!ours { next }
		NF && !leaf { object = $NF; gsub(/.*\/|[()]/, "", object); leaf = object " " $2 }
		/ __libc_start_main/ { whole = 1 }
		!NF { print 1, leaf ? leaf : "none [unknown]", whole; ours = 0 }' perf.txt
}

# our_stacks CGROUP: the same, with the hits of each stream.
our_stacks() {
	cgperf report --cgroup "$1" --top 0 | awk 'function flush() { if (hits) print hits, leaf, whole }
		/^ *[0-9.]+% / {
			flush(); hits = $2; whole = 0
			leaf = NF > 3 ? $4 " " $3 : substr($3, 1, index($3 "+0x", "+0x") - 1) " [unknown]"
		}
		/ __libc_start_main / { whole = 1 }
		END { flush() }'
}

whole_percent() { awk '{ all += $1; whole += $1 * $4 } END { printf "%.1f", 100 * whole / all }' "$1"; }

# gaps: for perf's five hottest functions, "GAP NAME PERF% OURS%". The unnamed ones of an
# object count as one. Each tool took its own samples, so the gap is a chi-square.
gaps() {
	awk '{ side = FILENAME == "ours"; hits[side, $2 ":" $3] += $1; all[side] += $1; names[$2 ":" $3] }
	END {
		for (name in names) {
			theirs = hits[0, name] / all[0]; ours = hits[1, name] / all[1]
			mean = (theirs + ours) / 2
			gap = (theirs - ours) * (theirs - ours)
			gap /= mean * (1 - mean) * (1 / all[0] + 1 / all[1]) + 1e-9
			printf "%.1f %s %.1f %.1f\n", gap, name, 100 * theirs, 100 * ours
		}
	}' theirs ours | sort -k3,3nr | head -n 5
}

test_xz_redis_and_python() {
	prepare_perf
	prepare_real_programs "$CG"
	start rec cgperf record -e cpu-clock:u -F 3001 --call-graph dwarf
	perf record -q -a -e cpu-clock:u -F 2503 --call-graph dwarf -m 4096 --no-buildid \
		--no-bpf-event -o perf.data -- sh -e real-work
	stop rec
	# The container has gone, so perf needs its file here.
	mkdir /srv
	cp box/srv/redis-server /srv
	perf script -i perf.data --no-inline -F comm,ip,sym,dso >perf.txt
	rm -r /srv
	for pair in xz:xz redis:redis-server python:python3.11; do
		our_stacks "${pair%:*}" >ours
		perf_stacks "${pair#*:}" >theirs
		note "${pair%:*}: $(whole_percent ours)% of $(samples "${pair%:*}") stacks are whole;" \
			"perf: $(whole_percent theirs)% of $(wc -l <theirs)"
		note "$(gaps)"
		check_ge "$(wc -l <theirs)" 300 "perf's samples"
		check_ge "$(whole_percent ours)" 95 'percent of whole stacks'
		check_le "$(gaps | sort -nr | awk '{ print $1; exit }')" 16 'the largest gap'
	done
}
