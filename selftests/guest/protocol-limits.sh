# SPDX-License-Identifier: GPL-2.0
# Each of the module's limits is refused quickly, and by name.
# needs: module icount not=debug

limit() {
	check protocol "max_$1" >refusals
	note "$(cat refusals)"
}

test_sessions() { limit sessions; }
test_events() { limit events; }
test_group_events() { limit group_events; }
test_groups() { limit groups; }
test_nesting() { limit nesting; }

test_memory() {
	reload_module session_mb=1
	limit memory
}

test_an_unread_snapshot_counts_as_memory() {
	reload_module session_mb=1
	check protocol max_unread
}

test_unread_status_dumps_are_limited() {
	reload_module session_mb=1
	check protocol unread_status
}
