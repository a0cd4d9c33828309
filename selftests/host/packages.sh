# SPDX-License-Identifier: GPL-2.0
# make deb. The packages are unpacked, and DKMS works in private trees.
# needs: slow install=installing install=packaging timeout=1800

# shellcheck source=selftests/lib/installed.sh
. "$TOP/selftests/lib/installed.sh"

# dkms_build KERNEL: build the packaged source, and put the module where DKMS would.
dkms_build() {
	headers=$(kernel_headers "$1")
	release=$(kernel_release "$headers")
	mkdir -p dkms "root/lib/modules/$release/updates/dkms"
	dkms build "cgperf/$version" -k "$release" --kernelsourcedir "$headers" \
		--sourcetree "$PWD/root/usr/src" --dkmstree "$PWD/dkms" --installtree "$PWD/modules" ||
		fail "DKMS failed for $release: $(tail -n 30 "dkms/cgperf/$version/build/make.log")"
	cp "dkms/cgperf/$version/$release"/*/module/cgperf.ko* "root/lib/modules/$release/updates/dkms"
}

test_from_the_packages_alone() {
	version=$(cgperf version | cut -d' ' -f2)
	clone
	env -u DEBFULLNAME -u DEBEMAIL make -s -C clone deb
	mv clone/build/cgperf_"$version"_*.deb tool.deb
	mv clone/build/cgperf-dkms_"$version"_all.deb module.deb
	rm -rf clone

	lintian --fail-on error tool.deb module.deb >lintian.out 2>&1 || fail "$(cat lintian.out)"
	note "lintian: $(grep -c '^E:' lintian.out) errors, $(grep -c '^W:' lintian.out) warnings"
	for package in tool module; do
		dpkg-deb --extract $package.deb root
		dpkg-deb --control $package.deb $package
	done
	check grep -q 'dkms/common.postinst' module/postinst
	check_not grep -E 'modprobe|insmod|(systemctl|invoke) (.* )?(re)?start' -r tool module
	check grep -qx /etc/default/cgperf tool/conffiles
	check_silent find root -name '*.wants' -o -name modules-load.d
	check_files root /usr
	check grep -q '^ExecStart=/usr/bin/cgperf ' root/lib/systemd/system/cgperf.service

	for kernel in 6.1 6.12; do
		dkms_build $kernel
		check_counts root $kernel
	done
}
