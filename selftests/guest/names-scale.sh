# SPDX-License-Identifier: GPL-2.0
# 10,000 containers all get their names, and names add nothing to an interval.
# needs: icount not=debug slow timeout=600

# shellcheck source=selftests/lib/many-containers.sh
. /selftests/lib/many-containers.sh

STAT='cgperf stat -j -o rows --tree p -e cpu-clock,cs,faults,migrations'

now() {
	awk '/^now at/ { now = $3 } $1 == ".idle_sleeptime" { printf "%.0f\n", now - $3; exit }' \
		/proc/timer_list
}

# cost OPTION...: the instructions from start to exit.
cost() {
	rm -f rows
	began=$(now)
	$STAT "$@" || fail "stat $*"
	echo $(($(now) - began))
}

# interval OPTION...: those of an interval that prints only the top of the tree.
interval() {
	# khugepaged's scans of a process with a large buffer would pass for the intervals' cost.
	echo 1000000000 >/sys/kernel/mm/transparent_hugepage/khugepaged/scan_sleep_millisecs
	set -- --depth 0 -I 5000 "$@"
	echo $((($(cost "$@" --interval-count 602) - $(cost "$@" --interval-count 2)) / 600))
}

test_ten_thousand_containers() {
	ROOT='' SMALL=1 COUNT=2500 FIRST=0
	for runtime in podman docker kubelet containerd; do
		make_$runtime | sed "s|^|$CG/p/|" | xargs mkdir -p
		FIRST=$((FIRST + COUNT))
	done
	$STAT --names true
	check_eq "$(grep -o '"container" : "web-[0-9]*"' rows | sort -u | wc -l)" 10000
	check_eq "$(grep -c '"faults".*"image" : ' rows)" 7500

	plain=$(interval) named=$(interval --names)
	note "an interval takes $plain instructions, and $named with names"
	check_le "$named" $((plain + plain / 100)) "an interval with names"
	rm -rf /var/lib/containers /var/lib/docker /var/log/containers /var/log/pods /run/containerd
}
