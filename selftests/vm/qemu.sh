# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# An x86 PMU for guests. Debian's QEMU has none, so its source is built with qemu/.

# What -cpu needs for each model. The kernel picks its driver and tables by these.
declare -A PMU_MODEL=(
	[skylake]='vendor=GenuineIntel,family=6,model=85,stepping=7,x-pmu-lbr=32'
	[icelake]='vendor=GenuineIntel,family=6,model=106,stepping=6,x-pmu-lbr=32'
	[haswell]='vendor=GenuineIntel,family=6,model=63,stepping=2,x-pmu-version=3,x-pmu-lbr=16'
	[unknown-intel]='vendor=GenuineIntel,family=6,model=250,x-pmu-version=2,x-pmu-full-width=off'
	[amd]='vendor=AuthenticAMD,family=23,model=49'
	[amd-v2]='vendor=AuthenticAMD,family=25,model=17,x-pmu-version=2,xlevel=0x80000022'
)
PMU_MODEL[icelake]+=,x-pmu-version=5,x-pmu-counters=8
PMU_MODEL[intel]=${PMU_MODEL[skylake]}
PMU_MODEL[kvm-guest]=${PMU_MODEL[skylake]},x-pmu-access-ns=1400,x-pmu-new-event-ns=20000

build_qemu() {
	apt_open "$HOST_ARCH" bookworm deb-src
	apt-get "${APT[@]}" source --download-only qemu
	dpkg-source --no-check -x qemu_*.dsc src
	cat "$1"/*.patch | patch -d src -p1
	cp "$1/pmu_helper.c" src/target/i386/tcg/sysemu
	cp "$1/pmu.mak" src/configs/devices/x86_64-softmmu
	env -C src ./configure --target-list=x86_64-softmmu --without-default-features \
		--without-default-devices --with-devices-x86_64=pmu --enable-tcg --disable-fdt \
		--disable-debug-info --disable-werror --disable-install-blobs \
		--with-git-submodules=ignore --extra-cflags=-O1
	ninja -C src/build -j"$JOBS" qemu-system-x86_64
	strip -o qemu-system-x86_64 src/build/qemu-system-x86_64
	rm -r src qemu_*
}

# pmu_qemu: print the program. It needs Debian's firmware, in /usr/share.
pmu_qemu() {
	local source=$TOP/selftests/vm/qemu dir

	dir=$CACHE/qemu-$({ recipe build_qemu && cat "$source"/*; } | digest)
	[ -e "$dir/.done" ] || need qemu
	cached "$dir" "building QEMU with an x86 PMU, once (about 6 CPU minutes)" \
		build_qemu "$source"
	echo "$dir/qemu-system-x86_64"
}
