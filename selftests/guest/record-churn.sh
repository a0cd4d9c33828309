# SPDX-License-Identifier: GPL-2.0
# cgperf record can be left on, while containers come and go and however deep the tree is.
# needs: icount not=debug timeout=1500 slow

# shellcheck source=selftests/lib/profile.sh
. /selftests/lib/profile.sh

heap_kb() { awk '/^RssAnon/ { print $2 }' "/proc/$(cat rec.pid)/status"; }

# container N: it has its own cgroup and name, and its own C library at a path of its own.
container() {
	id=$(printf %064d "$1")
	mkdir "$files/$id" "image$1" "$CG/pods/docker-$id.scope"
	echo "{\"Name\": \"/job$1\"}" >"$files/$id/config.v2.json"
	ln libc.so.6 "image$1"
	LD_LIBRARY_PATH=image$1 work join "pods/docker-$id.scope" faults 20 sleep 90
	rm -r "${files:?}/$id" "image$1"
	rmdir "$CG/pods/docker-$id.scope"
}

test_500_containers_and_50_files() {
	files=/var/lib/docker/containers
	mkdir -p $files
	cp /lib/*/libc.so.6 .
	cg_make pods
	# jansson takes a seed at its first parse, and a new guest needs a second to have any.
	head -c 1 /dev/urandom >/dev/null
	start rec cgperf record -e page-faults:u -c 1 --call-graph dwarf,4096 --tree pods \
		--switch-output 1s -o p
	for i in $(seq 520); do
		container "$i"
		[ $((i % 130)) != 0 ] || heap_kb >>heap
	done
	stop rec
	rm -r /var/lib/docker
	set -- p.*
	note "$# files; kB of memory at each 130th container: $(xargs <heap)"
	check_ge $# 50 files
	check_le "$(tail -n 1 heap)" $(($(head -n 1 heap) * 110 / 100)) 'kB of memory'
	check_not grep -v '; 0 lost, 0 in unnamed' rec.err
	for file; do
		cgperf report -i "$file" --folded >>all
		cgperf report -i "$file" >>named
	done
	check_eq "$(awk '/^_start;.*faults [0-9]*$/ { n += $NF } END { print n }' all)" $((520 * 20))
	check_eq "$(grep -o 'container: job[0-9]*' named | sort -u | wc -l)" 520
}

test_a_deep_tree_costs_no_samples() {
	cg_make "d$(seq 999 | sed 's|.*|/d|' | tr -d '\n')"
	cgperf record -e cpu-clock -F 4000 -- true
	note "$(cgperf report | head -n 1)"
	check_eq "$(header lost)" 0
	check_le "$(header duration_ns)" 200000000 'instructions, mostly to list the tree'
	check_near "$(header samples)" $(($(header duration_ns) / 250000)) 5
}
