# SPDX-License-Identifier: GPL-2.0
# The cases of selftests/system, on a whole Debian. They share one boot, which is slow.
# needs: slow timeout=3600

test_on_debian_with_systemd_and_podman() {
	set --
	[ "$(uname -m)" != x86_64 ] || set -- --pmu intel
	# shellcheck disable=SC2016 # for the guest to expand
	"$TOP/selftests/run-vm" --system --timeout 3600 "$@" -- 'cd /opt/cgperf/selftests
		for file in packages names guide; do
			echo "@file system/$file"
			TRACE='"$TRACE"' lib/run-cases system/$file.sh
			echo "@status $?"
		done' >raw
	gawk -f "$TOP/selftests/lib/tap.awk" raw >results || fail "$(cat results)"
	check grep -q ' 0 failed' results
	note "$(cat results)"
}
