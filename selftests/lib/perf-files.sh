# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2016 # the scripts are for bash to expand
#
# perf's event files, from Debian's kernel sources, and a perf that has them built in.

# perf_files VERSION [SUITE]: print the directory of that kernel's pmu-events tree.
perf_files() {
	with_cache 'source=$(linux_source "$@")
		cached "$CACHE/pmu-events-$1" "unpacking the event files of perf $1" \
			tar -xf "$source/linux.tar.xz" --strip-components=4 --wildcards \
			"*/tools/perf/pmu-events/arch"
		echo "$CACHE/pmu-events-$1"' "$@"
}

# Print a perf 6.12 for this machine that knows every vendor's events. The guests' has none.
perf_with_tables() {
	with_cache 'build_tables() {
			mkdir src
			tar -xf "$1/linux.tar.xz" -C src --strip-components=1 --wildcards \
				--no-wildcards-match-slash "*/tools" "*/scripts" "*/arch/arm64/tools"
			make -C src/tools/perf -j"$JOBS" JEVENTS_ARCH=all WERROR=0 DEBUG=1 \
				EXTRA_CFLAGS="-O0 -g0" NO_LIBELF=1 NO_LIBTRACEEVENT=1 NO_LIBPYTHON=1 \
				NO_LIBPERL=1 NO_LIBLLVM=1 NO_JVMTI=1 NO_SLANG=1 NO_LIBUNWIND=1 \
				NO_AUXTRACE=1 NO_SHELLCHECK=1 NO_LIBPFM4=1 NO_LIBCRYPTO=1 NO_DEMANGLE=1 perf
			strip -o perf-with-tables src/tools/perf/perf
			rm -r src
		}
		need build perf
		source=$(linux_source 6.12)
		dir=$CACHE/perf-tables-$(recipe build_tables)
		cached "$dir" "building perf with its event tables, once (about 2 CPU minutes)" \
			build_tables "$source"
		echo "$dir/perf-with-tables"'
}
