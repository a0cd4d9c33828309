# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2153 # TRIPLET is set in debian.sh
#
# Stock perf 6.12 for guests. Debian's own build has no BPF counters.

build_perf() {
	local arch=$1 source=$2 root=$3 triplet=${TRIPLET[$1]}

	mkdir src
	tar -xf "$source/linux.tar.xz" -C src --strip-components=1 --exclude='*/drivers' \
		--exclude='*/boot/dts'
	cross_env "$arch" "$root"
	make -C src/tools/perf -j"$JOBS" ARCH="$arch" CROSS_COMPILE="$triplet-" CC="$CROSS_CC" \
		PKG_CONFIG=pkg-config WERROR=0 BUILD_BPF_SKEL=1 NO_JEVENTS=1 NO_LIBPYTHON=1 \
		NO_LIBPERL=1 NO_LIBLLVM=1 NO_JVMTI=1 NO_SLANG=1 NO_LIBUNWIND=1 NO_AUXTRACE=1 \
		NO_SHELLCHECK=1 perf
	"$triplet-strip" -o perf src/tools/perf/perf
	grep -q bperf_cgroup_bpf perf || die "perf was built without its BPF counters"
	rm -r src
}

# use_perf ARCH: set PERF to the program, and PERF_ROOT to where its libraries are.
use_perf() {
	local dir source packages

	mapfile -t packages < <(package_list perf-libs)
	PERF_ROOT=$(package_root "$1" "${packages[@]}")
	dir=$CACHE/perf-$1-$(recipe build_perf)
	# shellcheck disable=SC2034 # for the caller
	PERF=$dir/perf
	[ ! -e "$dir/.done" ] || return 0
	need perf
	source=$(linux_source 6.12)
	cached "$dir" "building perf for $1, once (about 4 CPU minutes)" \
		build_perf "$1" "$source" "$PERF_ROOT"
}
