# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# Made-up containers, for guests that have no runtime.

STORAGE=/var/lib/containers/storage/overlay-containers

id_of() {
	printf %s "$1" | sha256sum | cut -c1-64
}

# scope_of NAME: its cgroup. Its tasks go in the child "container", as under crun.
scope_of() {
	echo "machine.slice/libpod-$(id_of "$1").scope"
}

# list_containers NAME...: replace podman's list. The names are written as JSON.
list_containers() {
	mkdir -p $STORAGE
	for _name; do
		printf '{"id":"%s","names":["%s"],"metadata":"{\\"image-name\\":\\"img:1\\"}"}\n' \
			"$(id_of "$_name")" "$_name"
	done | paste -sd, | sed 's/.*/[&]/' >$STORAGE/new
	mv $STORAGE/new $STORAGE/containers.json
}

# make_containers NAME...: those are then all that podman knows.
make_containers() {
	list_containers "$@"
	for _name; do
		cg_make "$(scope_of "$_name")/container"
	done
}
