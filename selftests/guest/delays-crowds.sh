# SPDX-License-Identifier: GPL-2.0
# Blame among many neighbours, or over very many turns on the CPU, against what each really ran.
# needs: module icount not=debug slow timeout=600

# shellcheck source=selftests/lib/delays.sh
. /selftests/lib/delays.sh

ran_ms() { awk '$1 == "usage_usec" { print $2 / 1000 }' "$CG/$1/cpu.stat"; }

# check_share WAITER NEIGHBOUR OTHER: the waiter was runnable whenever either of those ran.
check_share() {
	truth=$(awk -v a="$(ran_ms "$2")" -v b="$(ran_ms "$3")" 'BEGIN { printf "%.0f", 100 * a / (a + b) }')
	note "$2 has $(share "$1" "$2")%, of $truth"
	check_range "$(share "$1" "$2")" $((truth - 6)) $((truth + 6))
}

drain_ms() { awk '{ print $1 / 1e6 }' "/proc/$(pidof cgperf-drain)/schedstat"; }

# The module's own thread runs too, in the root cgroup.
test_equal_neighbours_are_named_as_their_parent() {
	cg_make k
	work mkdirs k/c 300
	before=$(drain_ms)
	cgperf delays -x, -o pairs -- \
		work join k/c0 pingpong "$(seq 0 299 | sed 's|^|k/c|' | paste -sd,)" 100 >/dev/null
	truth=$(awk "BEGIN { printf \"%.0f\", 100 - 100 * ($(drain_ms) - $before) / $(figure k/c7 total) }")
	note "$(share k/c7 k)%, of $truth"
	check_range "$(share k/c7 k)" $((truth - 6)) $((truth + 6))
	# All are born in k/c0, where they do wait for their parent.
	# shellcheck disable=SC2016 # for awk
	check_silent awk -F, '$1 ~ /^k.c[1-9]/ && $2 ~ /^k.c/ && $3 > 0.03 * $4' pairs
}

test_many_small_jobs_add_up_to_their_parent() {
	load victim spin forever
	load steady spin forever
	cg_make p/ci
	echo 900 >"$CG/p/ci/cpu.weight"
	work mkdirs p/ci/job 30
	for job in $(seq 0 29); do
		work join "p/ci/job$job" spin forever &
	done
	wait_for cg_populated p/ci/job29
	count_delays sleep 0.6
	check_share p/victim p/ci p/steady
	check_share p/victim p/steady p/ci
}

# The chatty one takes thousands of turns. The batch job runs only once the wait is over.
test_one_long_wait() {
	load victim sleep 10 spin 1
	load hog fifo 1 sleep 8 spin 120
	load chatty fifo 2 sleep 8 threads 8 [ repeat 110 [ loop 30000 sleep 1 ] ]
	load batch sleep 200 spin 100
	count_delays sleep 0.2
	check_ge "$(figure p/victim total)" 100
	check_share p/victim p/hog p/chatty
	check_share p/victim p/chatty p/hog
}

throttled_sum_ms() {
	cat "$CG"/p/c*/cpu.stat | awk '$1 == "throttled_usec" { sum += $2 } END { printf "%.0f", sum / 1000 }'
}

limit_all() {
	for file in "$CG"/p/c*/cpu.max; do
		echo "$1" >"$file"
	done
}

# Each is let go once a second, and must then wait its turn among the others. The kernel adds up a
# throttle when it ends, so the limits begin and end within the count.
test_hundreds_of_throttled_cgroups() {
	load other spin forever
	work mkdirs p/c 300
	for cgroup in $(seq 0 299); do
		work join "p/c$cgroup" spin forever &
	done
	wait_for cg_populated p/c299
	# This shell must not wait among them.
	read -r shell _ </proc/self/stat
	work promote "$shell" 1
	start all cgperf delays -x, -o all
	limit_all '1000 1000000'
	echo 0 >"$CG/p/cgroup.freeze"
	sleep 4
	limit_all max
	freeze
	stop all
	awk -F, '$1 ~ /^p.c/ { total += $3; part[$2] += $3; if (!seen[$1]++) unsure += $8 } END {
		printf "%.0f %.0f %.1f\n", total / 1e6, part["[throttled]"] / 1e6, 100 * unsure / total
	}' all >sums
	read -r total throttled unsure <sums
	note "of $total ms, $throttled are throttled and $unsure% unsure; the kernel has $(throttled_sum_ms)"
	check_ge "$total" 1140000
	check_near "$throttled" "$(throttled_sum_ms)" 2
	check_le "$unsure" 1
}

# Newer kernels do not throttle the class, but give ordinary tasks their part by a server.
test_real_time_throttling() {
	echo 800000 >/proc/sys/kernel/sched_rt_runtime_us
	load b spin forever
	# It is real-time before it thaws, or it would first wait for b as an equal.
	load a spin 1300
	work promote $! 1
	count_delays work sleep 1400
	note "$(pair p/a '[throttled]') ms, of $(figure p/a total)"
	check_ge "$(pair p/a '[throttled]')" 40
	check_le "$(share p/a p/b)" 1
}
