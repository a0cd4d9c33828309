# SPDX-License-Identifier: GPL-2.0
# The module does what the YNL spec says, and the kernel's own client can drive it.

test_module_follows_the_spec() {
	example=$(sed -n 's/^    \$ \(ynl .*\)/\1/p' "$TOP/Documentation/protocol.rst")
	check "$TOP/selftests/run-ynl" "python3 /usr/local/bin/module.py Documentation/netlink/cgperf.yaml &&
		cgperf stat -a -e page-faults -o /dev/null -- $example" \
		--smp 1 --copy "$TOP/selftests/spec/module.py" >out
	check_match "$(head -n 1 out)" '^own True 100[0-9]$' "the removed cgroup's row"
	check_contains "$(cat out)" "'way': 'fixed'" "the manual's example"
}
