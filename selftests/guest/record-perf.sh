# SPDX-License-Identifier: GPL-2.0
# cgperf record agrees with stock perf.
# needs: icount perf not=debug timeout=400

# shellcheck source=selftests/lib/profile.sh
. /selftests/lib/profile.sh

# perf_percent CGROUP: f's share of it.
perf_percent() {
	awk -v cgroup="/$1" '$2 == cgroup { all += $1; if ($NF == "f") f += $1 }
		END { if (all) printf "%.2f\n", 100 * f / all }' perf.txt
}

test_same_split_as_perf() {
	prepare_perf
	start rec record
	start perf perf record -a -g --all-cgroups -e cpu-clock:u -F 9000 --no-buildid \
		--no-bpf-event --synth=cgroup -o perf.data
	run_jobs
	stop perf
	stop rec
	# perf would take "f" for the mangled name of a type.
	perf report -i perf.data --stdio --no-children -g none -F sample,cgroup,sym \
		--sort cgroup,sym --no-demangle >perf.txt
	for job in jobs/a jobs/b; do
		ours=$(percent $job 'f hot') theirs=$(perf_percent $job)
		note "f in $job: cgperf $ours%, perf $theirs%"
		check_ge "$theirs" 1 "perf's percent, from: $(head -n 30 perf.txt)"
		check_range "$(awk "BEGIN { printf \"%.2f\", $ours - $theirs }")" -3 3
	done
}
