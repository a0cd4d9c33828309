# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# This checkout's modules and programs, built for guests in the cache.

module_sources() {
	local kbuild

	cd "$TOP" || return
	for kbuild in [K]build selftests/*/Kbuild; do
		case $kbuild in
		Kbuild) find Kbuild module include -type f ;;
		*) find "${kbuild%/*}" -type f ;;
		esac
	done | grep -E '(Kbuild|\.[ch])$' | grep -v '\.mod\.c$' | sort
}

# make_modules ARCH DIR MAKE-ARGUMENT... Line numbers are debug data enough, and quicker.
make_modules() {
	local arch=$1 dir=$2 kbuild

	for kbuild in "$dir"/[K]build "$dir"/selftests/*/Kbuild; do
		kbuild "$arch" -C "$KERNEL_BUILD" M="${kbuild%/*}" W=1 KCFLAGS='-Werror -g1' \
			CONFIG_DEBUG_INFO_BTF_MODULES= "${@:3}" modules || return
	done
}

# sync_sources DIR: copy by content, so that only what changed is rebuilt.
sync_sources() {
	local sources

	sources=$(module_sources)
	mkdir -p "$1"
	rsync --checksum --files-from=- "$TOP" "$1" <<<"$sources"
	(TOP=$1 module_sources) | comm -23 - <(echo "$sources") | (cd "$1" && xargs -r rm)
}

# compile_modules ARCH DIR: build in DIR, and leave the stripped modules here.
compile_modules() {
	local module

	rm -f "$2"/*.ko "$2"/selftests/*/*.ko
	sync_sources "$2"
	make_modules "$1" "$2"
	for module in "$2"/*.ko "$2"/selftests/*/*.ko; do
		"${TRIPLET[$1]}-strip" --strip-debug -o "${module##*/}" "$module"
	done
}

# build_modules ARCH DEST: build them for the kernel in use, and copy them to DEST.
# They are kept by their sources' digest, since even an idle kbuild takes seconds.
build_modules() {
	local dir built

	dir=$BUILD/modules-$1-$(digest <<<"$KERNEL_BUILD")
	built=$CACHE/modules/$({ module_sources | (cd "$TOP" && xargs sha256sum) &&
		stat -Lc '%n %Y' "$KERNEL_IMAGE"; } | digest)
	cached "$built" "building the modules for $1" locked "$dir" compile_modules "$1" "$dir"
	cp "$built"/*.ko "$2"
}

make_programs() {
	local arch=$1 dir=$2 source

	cross_env "$arch" "$SYSROOT"
	make -C "$TOP/user" -j"$JOBS" O="$dir" CC="$CROSS_CC" AR="${TRIPLET[$arch]}-ar" WERROR=1
	cp "$dir/cgperf" "$3"
	make -C "$TOP/selftests" -j"$JOBS" O="$dir" CC="$CROSS_CC" progs
	make -C "$TOP/selftests/hot" O="$dir/hot" CC="$CROSS_CC"
	cp -r "$dir/hot" "${3%/*}"
	for source in "$TOP"/selftests/progs/*.c; do
		source=${source##*/}
		cp "$dir/progs/${source%.c}" "$3"
	done
}

# build_programs ARCH DEST: build the tool and selftests/progs, and copy them to DEST.
build_programs() {
	local dir=$BUILD/programs-$1

	[ -d "$dir" ] || say "building the tool for $1"
	locked "$dir" logged "$dir" make_programs "$1" "$dir" "$2"
}
