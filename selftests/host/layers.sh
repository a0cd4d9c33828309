# SPDX-License-Identifier: GPL-2.0
# The linter of layers passes the tool, and fails on each fault planted in a copy.

# plant FILE INCLUDE MESSAGE
plant() {
	rm -rf user
	cp -r "$TOP/user" .
	mkdir -p "user/$(dirname "$1")"
	echo "#include $2" >>"user/$1"
	check_status 1 "$TOP/selftests/check-layers" user >said
	check_match "$(cat said)" "$3"
}

test_the_tool_is_clean() {
	check "$TOP/selftests/check-layers" "$TOP/user"
}

test_an_include_that_points_up() {
	for spelling in '"cgroup/env.h"' '<cgroup/env.h>' '"../cgroup/env.h"'; do
		plant util/json.c "$spelling" '^user/util/json.c:[0-9]+: includes cgroup/env.h from a higher'
	done
}

test_an_include_within_a_layer() {
	plant cgroup/env.c '"netlink/reply.h"' 'includes netlink/reply.h from another part'
	plant cmd/top/top.c '"cmd/stat/options.h"' 'includes cmd/stat/options.h from another part'
	plant cmd/list.c '"top/lines.h"' 'includes cmd/top/lines.h from another part'
}

# No header includes itself here: the cycle is closed by a .c file.
test_a_cycle() {
	plant run/layout.c '"run/run.h"' '^user: these units include each other:.* run/layout'
	plant cmd/top/columns.c '"lines.h"' 'include each other:.* cmd/top/columns'
}

test_a_file_in_no_layer() {
	plant new/thing.c '"util/util.h"' '^user/new/thing.c: is in no layer'
}
