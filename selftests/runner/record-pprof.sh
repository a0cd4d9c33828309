# SPDX-License-Identifier: GPL-2.0
# Go's pprof finds no change between recordings of equal work at different rates.
# needs: slow install=go

# The work is real-time, or chance would decide how many samples the recorder itself gets.
test_equal_work_at_99_and_997_hz() {
	# shellcheck disable=SC2016 # for the guest
	"$TOP/selftests/run-vm" --icount -- 'mkdir /sys/fs/cgroup/a
		for rate in 99 997; do
			cgperf record -e cpu-clock -F $rate --tree a -- \
				sh -c "echo 0 >/sys/fs/cgroup/a/cgroup.procs; work promote \$\$ 1
					exec /usr/hot/hot f 600 g 200"
			cgperf report --pprof $rate.pb.gz
		done >&2
		tar c *.pb.gz' | tar x
	go tool pprof -top -nodefraction=0 -unit=ms -diff_base 99.pb.gz 997.pb.gz >changes
	note "$(grep total changes)"
	check_near "$(sed -n 's/.* of \([0-9.]*\)ms total$/\1/p' changes)" 800 5
	# Two samples at the lower rate.
	check_le "$(awk '$2 ~ /%$/ && $1 * $1 > most * most { most = $1 } END { print sqrt(most * most) }' changes)" 20.3
}
