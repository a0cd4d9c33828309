# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Debian packages: installed on the host, or unpacked into the cache for guests.

HOST_ARCH=${HOSTTYPE/aarch64/arm64}
declare -A DEB_ARCH=([x86_64]=amd64 [arm64]=arm64)
declare -A TRIPLET=([x86_64]=x86_64-linux-gnu [arm64]=aarch64-linux-gnu)

# package_list GROUP...: those groups' packages, from selftests/packages.
package_list() {
	awk -v groups=" $* " 'index(groups, " " $1 " ") { for (i = 2; i <= NF; i++) print $i }' \
		"$TOP/selftests/packages"
}

missing_packages() {
	comm -23 <(printf '%s\n' "$@" | sort -u) \
		<(dpkg-query -Wf '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null |
			sed -n 's/^installed //p' | sort -u)
}

apt_install() {
	local sudo=() missing

	mapfile -t missing < <(missing_packages "$@")
	[ ${#missing[@]} -gt 0 ] || return 0
	[ "$EUID" = 0 ] || sudo=(sudo)
	say "installing ${missing[*]}"
	# One broken third-party source should not stop us; the install will tell.
	"${sudo[@]}" apt-get -qq update >&2 || true
	logged "$CACHE/install" "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install \
		-y --no-install-recommends -o DPkg::Lock::Timeout=600 "${missing[@]}"
}

install_packages() {
	[ -n "$(missing_packages "$@")" ] || return 0
	grep -qsx VERSION_CODENAME=bookworm /etc/os-release ||
		die "this needs Debian 12 (a container will do), with these packages: $*"
	locked "$CACHE/install" apt_install "$@"
}

# need GROUP...: install those groups of selftests/packages on the host.
need() {
	local packages

	mapfile -t packages < <(package_list "$@")
	install_packages "${packages[@]}"
}

need_compiler() {
	local deb=${DEB_ARCH[$1]} triplet=${TRIPLET[$1]}

	need build
	[ "$1" = "$HOST_ARCH" ] ||
		install_packages "gcc-${triplet/_/-}" "libc6-dev-$deb-cross"
}

# apt_sources SUITE: sources.list lines, for the mirrors that this machine uses.
# shellcheck disable=SC2016 # apt expands these
apt_sources() {
	local deb='deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'

	if [ "$1" = bookworm ]; then
		apt-get indextargets --no-release-info --format "$deb"' $(REPO_URI) $(RELEASE) main' \
			'Component: main' | grep -E ' (bookworm|oldstable)(-security|-updates)? main$'
	else
		apt_sources bookworm | sed -En "s/ (bookworm|oldstable) main$/ $1 main/p"
	fi | sort -u
}

apt_refresh() {
	[ -z "$(find "$APT_STATE" -name fresh -mmin -60)" ] || return 0
	apt_sources "$1" | sed "s/^deb /$2 /" >"$APT_STATE/sources.list"
	apt-get "${APT[@]}" --error-on=any update
	touch "$APT_STATE/fresh"
}

# apt_open ARCH [SUITE [deb-src]]: set APT to the options for a private, up-to-date apt state.
apt_open() {
	local deb=${DEB_ARCH[$1]} suite=${2:-bookworm} kind=${3:-deb}

	APT_STATE=$CACHE/apt/$suite-$deb-$kind
	APT=(-q "-oAPT::Architecture=$deb" "-oAPT::Architectures=$deb" -oAcquire::Retries=3
		"-oDir::Etc::SourceList=$APT_STATE/sources.list" -oDir::Etc::SourceParts=/dev/null
		"-oDir::State::Lists=$APT_STATE/lists" -oDir::State::status=/dev/null
		"-oDir::Cache=$APT_STATE" -oDebug::NoLocking=1 "-oAPT::Sandbox::User=$(id -un)")
	mkdir -p "$APT_STATE/lists/partial"
	locked "$APT_STATE" apt_refresh "$suite" "$kind"
}

# dependency PACKAGE PATTERN: the first dependency that matches. Meta-packages lead to versions.
dependency() {
	apt-cache "${APT[@]}" depends "$1" | sed -n "s/^ *|\?Depends: \($2\)$/\1/p" | sed -n 1p |
		grep .
}

unpack_debs() {
	local deb

	for deb in ./*.deb; do
		dpkg -x "$deb" .
		rm "$deb"
	done
}

# unpack PACKAGE...: unpack them here, without their dependencies.
unpack() {
	apt-get "${APT[@]}" download "$@"
	unpack_debs
}

unpack_root() {
	local link

	apt_open "$1"
	apt-get "${APT[@]}" "-oDir::Cache::Archives=$PWD" install -y --download-only \
		--no-install-recommends "${@:2}"
	unpack_debs
	find . -type l -lname '/*' | while read -r link; do
		ln -sfnr "$PWD$(readlink "$link")" "$link"
	done
}

# package_root ARCH PACKAGE...: print a directory that holds them and all they depend on.
package_root() {
	local dir

	dir=$CACHE/root-$1-$(digest <<<"${*:2}")
	cached "$dir" "fetching for $1: ${*:2}" unpack_root "$@"
	echo "$dir"
}

# sysroot ARCH: print the directory that guest programs are built against.
sysroot() {
	local packages

	mapfile -t packages < <(package_list libs guest)
	package_root "$1" "${packages[@]}"
}

# cross_env ARCH ROOT: point pkg-config at ROOT, and set CROSS_CC.
cross_env() {
	local triplet=${TRIPLET[$1]}

	export PKG_CONFIG_SYSROOT_DIR=$2
	export PKG_CONFIG_LIBDIR=$2/usr/lib/$triplet/pkgconfig:$2/usr/share/pkgconfig
	# shellcheck disable=SC2034 # for the caller
	CROSS_CC="$triplet-gcc --sysroot=$2"
}

unpack_source() {
	apt_open x86_64 "$2"
	apt-get "${APT[@]}" download "linux-source-$1"
	dpkg-deb -f ./*.deb Version >version
	unpack_debs
	mv "usr/src/linux-source-$1.tar.xz" linux.tar.xz
	rm -r usr
}

# linux_source VERSION [SUITE]: print a directory with linux.tar.xz and its version.
linux_source() {
	cached "$CACHE/source-$1" "fetching linux-source-$1" unpack_source "$1" "${2:-bookworm}"
	echo "$CACHE/source-$1"
}
