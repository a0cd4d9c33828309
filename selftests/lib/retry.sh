# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh

# retry TRIES COMMAND...: try COMMAND every 50 ms until it succeeds.
retry() {
	_tries=$1
	shift
	until "$@"; do
		[ $((_tries -= 1)) -gt 0 ] || return 1
		sleep 0.05
	done
}
