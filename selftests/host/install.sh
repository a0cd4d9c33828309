# SPDX-License-Identifier: GPL-2.0
# make install and uninstall, where there are no kernel headers.
# needs: install=installing

# shellcheck source=selftests/lib/installed.sh
. "$TOP/selftests/lib/installed.sh"

test_prefix_and_destdir() {
	mkdir -p sources/build
	cp -r "$TOP/Makefile" "$TOP/README" "$TOP/Documentation" "$TOP/include" "$TOP/user" sources
	cp "$(command -v cgperf)" sources/build
	set -- -s -C sources --old-file=tool KDIR=/nonexistent DESTDIR="$PWD/a stage" PREFIX=/opt/c
	make "$@" install
	check_files 'a stage' /opt/c
	check_eq "$('a stage/opt/c/bin/cgperf' version)" "$(cgperf version)"
	check grep -q '^ExecStart=/opt/c/bin/cgperf ' 'a stage/opt/c/lib/systemd/system/cgperf.service'
	make "$@" uninstall
	check_silent find 'a stage' ! -type d
	check_error 'No kernel headers in /nonexistent' make "$@" modules_install
}
