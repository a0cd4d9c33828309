# SPDX-License-Identifier: GPL-2.0
# make install, modules_install and uninstall, from a fresh clone.
# needs: slow install=installing timeout=900

# shellcheck source=selftests/lib/installed.sh
. "$TOP/selftests/lib/installed.sh"

# Runs the manual's own command.
make_key() {
	sed -n '/^    openssl req/,/[^\\]$/p' "$TOP/Documentation/install.rst" | sh
}

test_from_a_clone() {
	headers=$(kernel_headers 6.1)
	module=lib/modules/$(kernel_release "$headers")/updates/cgperf.ko
	set -- -s -C clone KDIR="$headers" DESTDIR="$PWD/stage"
	clone
	make "$@" -j2
	find clone -type d | sort >directories
	make_key
	"$headers/scripts/sign-file" sha256 mok.key mok.der clone/cgperf.ko
	(umask 077 && make "$@" install)
	make "$@" modules_install
	check_silent git -C clone status --short
	# Root would own any new directory.
	find clone -type d | sort >now
	check test -s now
	check_silent comm -13 directories now

	check_files stage /usr/local
	check_silent find stage/usr ! -perm -o=r
	check_eq "$(modinfo -F signer "stage/$module")" cgperf
	check grep -q '^ExecStart=/usr/local/bin/cgperf ' \
		stage/usr/local/lib/systemd/system/cgperf.service

	cp -r stage installed
	echo other >stage/usr/local/bin/other
	make "$@" uninstall
	check_eq "$(find stage ! -type d)" stage/usr/local/bin/other

	rm -rf clone
	check_counts installed 6.1
}
