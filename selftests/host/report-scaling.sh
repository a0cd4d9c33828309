# SPDX-License-Identifier: GPL-2.0
# A report costs in proportion to its streams. Instructions stand for time, since
# a busy machine does not change them.
# needs: slow install=scaling

# shellcheck source=selftests/lib/make-profile.sh
. "$TOP/selftests/lib/make-profile.sh"

# streams N: that many distinct stacks of six frames, in 100 cgroups.
streams() {
	profile_heading
	awk -v count="$1" -v OFS='\t' 'BEGIN {
		for (i = 0; i < 100; i++)
			print "cgroup", i + 2, "pods/" i
		for (i = 0; i < 1000; i++)
			print "frame", "/bin/app", "f" i, 0
		for (i = 0; i < count; i++) {
			total += hits = i * 7919 % 997 + 1
			print "stream", i % 100 + 2, hits, hits, 0, 1, i % 7, i % 13, int(i / 1000), i % 1000
		}
		print "end", total
	}'
}

ratio() { awk "BEGIN { printf \"%.2f\", $(cat "$1.1000000") / $(cat "$1.100000") }"; }

test_a_million_streams() {
	# The sanitizers would be most of what is measured.
	plain=$(dirname "$(command -v cgperf)")/../plain
	make -s -C "$TOP/user" O="$plain"
	for count in 100000 1000000; do
		streams $count | gzip -1 >cgperf.data
		/usr/bin/time -f %M -o memory.$count "$plain/cgperf" report >out
		check_match "$(cat out)" "^\[ / \] .* streams: $count\$"
		valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file=counts \
			"$plain/cgperf" report >out
		sed -n 's/^summary: //p' counts >instructions.$count
	done
	note "$(ratio instructions) times the instructions ($(cat instructions.1000000))," \
		"$(ratio memory) times the memory ($(cat memory.1000000) kB)"
	check_range "$(ratio instructions)" 5 12
	check_le "$(ratio memory)" 12
}
