# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the variables are for other files
#
# The cache outside the checkout. Several checkouts may use it at once.

set -euo pipefail
shopt -s inherit_errexit nullglob

# A make that started us must not pass its flags or variables to our builds.
unset MAKEFLAGS MAKELEVEL MFLAGS
PATH=$PATH:/usr/sbin:/sbin

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }
die() { say "$@"; exit 125; }
digest() { sha256sum | cut -c1-12; }

TOP=$(realpath "${BASH_SOURCE[0]%/*}/../..")
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/cgperf
BUILD=$CACHE/checkout-$(digest <<<"$TOP")
JOBS=$(nproc)

# locked PATH COMMAND...: run COMMAND, holding PATH's lock.
locked() {
	mkdir -p "${1%/*}"
	(
		flock 9
		"${@:2}"
	) 9>"$1.lock"
}

# logged PATH COMMAND...: run COMMAND, and show its output only if it fails.
logged() (
	exec 8>&2
	log=$1.log
	trap '[ $? = 0 ] || { tail -n 60 "$log"; echo "The whole log is $log"; exit 125; } >&8' EXIT
	exec >"$log" 2>&1 </dev/null
	"${@:2}"
)

fill() {
	local dir=$1 what=$2

	[ ! -e "$dir/.done" ] || return 0
	say "$what"
	rm -rf "$dir"
	mkdir "$dir"
	cd "$dir"
	logged "$dir" "${@:3}"
	touch "$dir/.done"
}

# cached DIR WHAT COMMAND...: unless it has been done, run COMMAND in an empty DIR.
cached() {
	[ -e "$1/.done" ] || locked "$1" fill "$@"
}

# recipe FUNCTION...: a key that changes when the functions do.
recipe() { declare -f "$@" | digest; }
