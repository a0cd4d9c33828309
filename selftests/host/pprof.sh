# SPDX-License-Identifier: GPL-2.0
# Go's pprof opens what cgperf report --pprof writes, and finds the same totals.
# needs: slow install=go

# shellcheck source=selftests/lib/make-profile.sh
. "$TOP/selftests/lib/make-profile.sh"

pprof() { go tool pprof -nodefraction=0 "$@" out.pb.gz; }
total() { pprof -top "$@" | sed -n 's/.* of \([^ ]*\) total$/\1/p'; }

test_each_functions_totals_are_the_reports() {
	cp "$TOP/selftests/data/profile-v1.data" cgperf.data
	cgperf report --pprof out.pb.gz
	cgperf report --cgroup / --by function --top 0 --json >json
	check_eq "$(total)" "$(jq '.cgroups[0].hits' json)"
	check_eq "$(total -sample_index=samples)" 313
	# pprof's table joins the functions of one name, such as each program's "main".
	jq -r '.cgroups[0].functions | group_by(.symbol)[] | select(length == 1)[0] |
		"\(.own) \(.total) \(.symbol)"' json | sort >ours
	pprof -top | awk '$2 ~ /%$/ { print $1, $4, $6 }' | sort >theirs
	check_ge "$(wc -l <ours)" 20
	check_silent comm -23 ours theirs
}

test_labels_and_names() {
	make_newer cgperf.data calls cpu-clock 1000000000 <<-'EOF'
		k/c1,nginx,web-0,shop,nginx:1.27,c1.scope|nginx|600|main|add@@16@(int)
		k/c2,"é",web-0,shop|envoy|300|main|add@@32@(long)
		other|cron|100|main@/bin/cron#0a0b
	EOF
	cgperf report --pprof out.pb.gz
	check_eq "$(total -sample_index=cpu -unit=ms)" 1000ms
	check_match "$(pprof -top | xargs)" ' 600 60.00% add\(int\) .* 300 30.00% add\(long\) '
	check_contains "$(pprof -raw)" '/bin/cron 0a0b'
	for label in cgroup=k/c1:600 container=é:300 pod=web-0:900 namespace=shop:900 \
		image=nginx:600 unit=c1.scope:600 process=cron:100; do
		check_contains "$(pprof -top -tagfocus="${label%:*}")" "accounting for ${label#*:},"
	done
	cgperf report --cgroup web-0 --pprof out.pb.gz
	check_eq "$(total)" 900
}
