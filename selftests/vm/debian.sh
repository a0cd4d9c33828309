# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Debian packages: installed on the host, or unpacked into the cache for guests. A guest's
# programs are of the host's release, to suit its compiler. Kernels are always Debian 12's.

HOST_ARCH=${HOSTTYPE/aarch64/arm64}
HOST_SUITE=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release 2>/dev/null) || true
declare -A DEB_ARCH=([x86_64]=amd64 [arm64]=arm64)
declare -A TRIPLET=([x86_64]=x86_64-linux-gnu [arm64]=aarch64-linux-gnu)

# package_list GROUP...: those groups' packages, from selftests/packages.
package_list() {
	awk -v groups=" $* " 'index(groups, " " $1 " ") { for (i = 2; i <= NF; i++) print $i }' \
		"$TOP/selftests/packages"
}

# A library that has been renamed still provides its old name.
missing_packages() {
	comm -23 <(printf '%s\n' "$@" | sort -u) \
		<(dpkg-query -Wf '${db:Status-Status} ${Package}, ${Provides}\n' |
			sed -n 's/^installed //p' | tr , '\n' | awk '{ print $1 }' | sort -u)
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

check_host() {
	[[ $HOST_SUITE =~ ^(bookworm|trixie)$ ]] || die "this needs Debian 12 or 13. On another system, run
	podman run --rm -it -v \"\$PWD:/src:z\" -w /src docker.io/library/debian:13
(or the same with docker), and in it:
	apt-get update && apt-get install -y make && make demo"
}

install_packages() {
	check_host
	[ -n "$(missing_packages "$@")" ] || return 0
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
	local pockets='(-security|-updates)?'

	[[ $1 != *-* ]] || pockets='()'
	apt-get indextargets --no-release-info --format "$deb"' $(REPO_URI) $(RELEASE) main' \
		'Component: main' |
		sed -En "s/ ($HOST_SUITE|oldstable|stable)$pockets main$/ $1\\2 main/p" | sort -u
}

apt_refresh() {
	[ -z "$(find "$APT_STATE" -name fresh -mmin -60)" ] || return 0
	apt_sources "$1" | sed "s/^deb /$2 /" >"$APT_STATE/sources.list"
	apt-get "${APT[@]}" --error-on=any update
	touch "$APT_STATE/fresh"
}

# apt_open ARCH [SUITE [deb-src]]: set APT to the options for a private, up-to-date apt state.
apt_open() {
	local deb=${DEB_ARCH[$1]} suite=${2:-$HOST_SUITE} kind=${3:-deb}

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
	# Debian 13 has everything under /usr.
	if [ "$HOST_SUITE" != bookworm ]; then
		ln -s usr/{bin,sbin,lib,lib64} .
	fi
	unpack_debs
	find . -type l -lname '/*' | while read -r link; do
		ln -sfnr "$PWD$(readlink "$link")" "$link"
	done
}

# package_root ARCH PACKAGE...: print a directory that holds them and all they depend on.
package_root() {
	local dir

	dir=$CACHE/root-$HOST_SUITE-$1-$(digest <<<"${*:2}")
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
