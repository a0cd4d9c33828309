# SPDX-License-Identifier: GPL-2.0
# run-linters passes over only what has passed, and has not changed since.
# needs: install=lint

make_checkout() {
	mkdir -p top/selftests top/user
	for part in run-linters clang-tidy.yaml vm packages; do
		cp -r "$TOP/selftests/$part" top/selftests
	done
	printf 'print-cflags:\n\t@echo -std=gnu11\n' >top/user/Makefile
	git init -q top
	export XDG_CACHE_HOME="$PWD/cache"
	cd top || return
}

lint() { selftests/run-linters clang-tidy user; }

test_a_change_in_a_header_is_seen() {
	make_checkout
	echo '#define PARTS 2' >user/parts.h
	printf '#include "parts.h"\nint part(int all) { int n = PARTS; return all / n; }\n' >user/part.c
	check lint

	mkdir broken
	ln -s /bin/false broken/clang-tidy
	check env PATH="$PWD/broken:$PATH" selftests/run-linters clang-tidy user

	echo '#define PARTS 0' >user/parts.h
	check_error 'failed: clang-tidy' lint
	check_error 'failed: clang-tidy' lint
}
