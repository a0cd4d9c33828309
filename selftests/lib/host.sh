# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# Helpers for the tests that run on the host.

# with_cache SCRIPT [ARGUMENT...]: run it in bash, with run-vm's means to fetch and build.
with_cache() {
	_script=$1
	shift
	bash -c 'for part in cache debian kernel build; do . "$TOP/selftests/vm/$part.sh"; done
		'"$_script" run-tests "$@"
}
