# SPDX-License-Identifier: GPL-2.0
# The netlink protocol, used and misused: see selftests/progs/protocol/.
# needs: module timeout=200

test_truncated() { check protocol truncated; }
test_oversized() { check protocol oversized; }
test_repeated() { check protocol repeated; }
test_unknown() { check protocol unknown; }
test_bad_values() { check protocol bad_values; }

test_out_of_order() { check protocol out_of_order; }
test_other_socket() { check protocol other_socket; }
test_reused_port() { check protocol reused_port; }
test_all_or_nothing() { check protocol all_or_nothing; }
test_gone_until_acknowledged() { check protocol gone_until_acknowledged; }
test_pinned() { check protocol pinned; }

test_changes() { check protocol changes; }
test_changes_by_cpu() { check protocol changes_by_cpu; }

test_abandoned_dump() { check protocol abandoned_dump; }
test_tiny_buffer() { check protocol tiny_buffer; }
test_dump_raced_with_close() { check protocol dump_and_close 16; }

test_dump_raced_with_unload() {
	reload_module
	check protocol dump_and_unload 5
}

test_no_capability() { check protocol no_capability; }
test_user_namespace() { check protocol user_namespace; }
test_network_namespace() { check protocol network_namespace; }
test_breakpoint() { check protocol breakpoint; }

# refuses_probes PMU
refuses_probes() {
	type=/sys/bus/event_source/devices/$1/type
	[ -e "$type" ] || skip "this kernel has no $1 events"
	check protocol probes "$(cat "$type")" "0x$(grep -m 1 ' vfs_read$' /proc/kallsyms | cut -c 1-16)"
}

test_kprobes() { refuses_probes kprobe; }
test_uprobes() { refuses_probes uprobe; }

# Any other seed should pass too.
test_random_messages() {
	check protocol random 1 3000 >accepted
	note "$(cat accepted)"
}
