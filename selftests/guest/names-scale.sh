# SPDX-License-Identifier: GPL-2.0
# What the names of 10,000 containers add to stat, in instructions, for each runtime.
# needs: icount not=debug slow timeout=3000

COUNT=10000
STAT='cgperf stat -j -o rows --tree p -e cpu-clock,cs,faults,migrations'

# each TEMPLATE [FILE]: print it for each container, or write it to FILE. Both have @ID@ and
# @UID@ replaced by the container's id and its pod's UID, and @N@ by its number.
each() {
	TEMPLATE=$1 FILE=${2-} awk -v count=$COUNT '
	function fill(parts, size,    i, text) {
		for (i = 1; i <= size; i++)
			text = text (i % 2 ? parts[i] : value[parts[i]])
		return text
	}
	BEGIN {
		size = split(ENVIRON["TEMPLATE"], template, "@")
		file_size = split(ENVIRON["FILE"], file, "@")
		for (n = 0; n < count; n++) {
			hash = sprintf("%04x%04x", n * 40503 % 65536, n)
			value["N"] = n
			value["ID"] = hash hash hash hash hash hash hash hash
			value["UID"] = hash hash hash hash
			if (!file_size) {
				print fill(template, size)
				continue
			}
			path = fill(file, file_size)
			print fill(template, size) >path
			close(path)
		}
	}'
}

# list N TEXT: that many copies, with commas between them.
list() {
	yes "$2" | head -n "$1" | paste -sd,
}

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

# compare RUNTIME CGROUP KEY PERCENT: each container also has the name KEY. The goal for PERCENT is
# 200. It is missed where each has a file of its own; there a higher limit keeps the cost from growing.
compare() {
	each "$CG/p/$2" | xargs mkdir -p
	# The first look at a file fills the kernel's caches.
	$STAT --names --depth 0 true
	plain=$(cost true) named=$(cost --names true)
	note "$1: start to exit $plain, and $named with names"
	check_eq "$(grep -c '"faults".*"container" : "web-[0-9]*".*"'"$3"'" : "' rows)" $COUNT
	check_le "$named" $(($4 * plain / 100)) "$1 with names"
	plain=$(interval) named=$(interval --names)
	note "$1: an interval $plain, and $named with names"
	check_le "$named" $((plain + plain / 100)) "an interval of $1 with names"
}

# The cases use the same ids, so one runtime's files would spare the reading of another's.
forget_containers() {
	rm -rf /var/lib/containers /var/lib/docker /var/log /run/containerd
}

ENV=$(list 20 '"SOME_SERVICE_PORT_8080_TCP=tcp://10.96.0.1:8080"')

test_podman() {
	forget_containers
	mkdir -p /var/lib/containers/storage/overlay-containers
	each '{"id":"@ID@","names":["web-@N@"],"image":"@ID@","layer":"@ID@","metadata":"{\"image-name\":\"docker.io/library/nginx:latest\",\"image-id\":\"@ID@\",\"name\":\"web-@N@\",\"created-at\":1700000000}","created":"2024-01-01T00:00:00.000000000Z","flags":{"MountLabel":"","ProcessLabel":""}}' |
		paste -sd, | sed 's/.*/[&]/' >/var/lib/containers/storage/overlay-containers/containers.json
	compare podman machine.slice/libpod-@ID@.scope image 200
}

test_docker() {
	forget_containers
	members=$(list 15 '"SomeSetting":false,"SomeText":""')
	each /var/lib/docker/containers/@ID@ | xargs mkdir -p
	each '{"State":{"Running":true,'"$members"'},"ID":"@ID@","Config":{"Env":['"$ENV"'],"Image":"nginx","Labels":{'"$members"'}},"NetworkSettings":{'"$members"'},"Name":"/web-@N@",'"$members"'}' \
		/var/lib/docker/containers/@ID@/config.v2.json
	compare docker system.slice/docker-@ID@.scope image 270
}

IN_POD=kubepods.slice/kubepods-pod@UID@.slice/cri-containerd-@ID@.scope

make_logs() {
	mkdir -p /var/log/containers
	each /var/log/containers/web-@N@_shop_web-@N@-@ID@.log | xargs touch
	each /var/log/pods/shop_web-@N@_@UID@ | xargs mkdir -p
}

# These are all that the exporter's unit may read.
test_kubelet() {
	forget_containers
	make_logs
	compare kubelet $IN_POD pod 200
}

test_containerd() {
	forget_containers
	make_logs
	tasks=/run/containerd/io.containerd.runtime.v2.task/k8s.io
	mounts=$(list 15 '{"destination":"/dev/shm","type":"bind","source":"/run/containerd/sandboxes/shm","options":["rbind","rprivate","rw"]}')
	caps=$(list 42 '"CAP_NET_BIND_SERVICE"')
	each $tasks/@ID@ | xargs mkdir -p
	each '{"process":{"env":['"$ENV"'],"capabilities":['"$caps"']},"mounts":['"$mounts"'],"annotations":{"io.kubernetes.cri.container-name":"web-@N@","io.kubernetes.cri.container-type":"container","io.kubernetes.cri.image-name":"nginx","io.kubernetes.cri.sandbox-id":"@ID@","io.kubernetes.cri.sandbox-name":"web-@N@","io.kubernetes.cri.sandbox-namespace":"shop"},"linux":{"maskedPaths":['"$caps"']}}' \
		$tasks/@ID@/config.json
	compare containerd $IN_POD image 250
	forget_containers
}
