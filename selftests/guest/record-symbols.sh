# SPDX-License-Identifier: GPL-2.0
# cgperf record names the functions of each kind of program, wherever its file is.
# needs: each-arch icount not=debug timeout=400

# shellcheck source=selftests/lib/profile.sh
. /selftests/lib/profile.sh

test_programs_and_libraries() {
	for program in hot fixed; do
		profile $program f 10 library 10 mangled 10
		check_stack ';main;f$'
		check_stack ';main;library;inside_library$'
		check_stack ';main;shop::cart<int>::add$'
		check_contains "$(cgperf report --cgroup a)" "  f $program"
		check_contains "$(cgperf report --cgroup a)" '  inside_library libhot.so'
	done
}

test_a_frame_without_a_symbol_shows_its_object_and_offset() {
	profile stripped f 10
	check_stack ';stripped\+0x[0-9a-f]+;stripped\+0x[0-9a-f]+$'
	first=$(folded a | grep -o 'stripped+0x[0-9a-f]*;stripped' | sort -u)
	profile stripped f 10
	check_contains "$(folded a)" "$first" 'at another load address'
}

test_debug_file_by_build_id() {
	mkdir -p /usr/lib/debug/.build-id/01
	cp /usr/hot/hot.debug /usr/lib/debug/.build-id/01/23456789abcdef.debug
	profile stripped f 10
	rm -r /usr/lib/debug
	check_stack ';main;f$'
}

test_debug_file_by_link() {
	mkdir .debug
	cp /usr/hot/linked .
	cp /usr/hot/fixed.debug .debug
	profile ./linked f 10
	check_stack ';main;f$'
	cp /usr/hot/hot.debug .debug/fixed.debug
	profile ./linked f 10
	check_stack ';linked\+0x[0-9a-f]+$'
}

# make_container: a root in which /usr/hot/hot is another program than ours.
make_container() {
	mkdir -p root/usr/hot root/usr/lib/debug/.build-id/01 root/old
	cp /usr/hot/new/hot /usr/hot/stripped /usr/hot/libhot.so root/usr/hot
	cp /usr/hot/hot.debug root/usr/lib/debug/.build-id/01/23456789abcdef.debug
	cat >enter <<-'EOF'
		mount --rbind root root
		for dir in /lib*; do mkdir -p root$dir; mount --bind $dir root$dir; done
		exec chroot root "$@"
	EOF
}

test_another_mount_namespace() {
	make_container
	profile unshare -m sh -e enter /usr/hot/hot release 10
	check_stack ';main;release;added$'
	profile unshare -m sh -e enter /usr/hot/stripped f 50
	rm -r root
	check_stack ';main;f$'
}

# chmod copies a file up, and Linux 6.1 then maps it under another inode than stat() shows.
test_an_image_on_overlayfs() {
	grep -qw overlay /proc/filesystems || insmod /overlay.ko || skip 'no overlayfs'
	mkdir image upper scratch root
	cp /usr/hot/hot /usr/hot/libhot.so image
	mount -t overlay -o lowerdir=image,upperdir=upper,workdir=scratch overlay root
	profile root/hot f 50
	check_stack ';main;f$'
	chmod 700 root/hot
	check test -e upper/hot
	profile root/hot f 50
	umount root
	check_stack ';main;f$'
}

test_a_container_that_ended_unseen_gets_no_false_names() {
	make_container
	cg_make a
	start rec cgperf record -e cpu-clock:u -F 10000
	kill -STOP "$(cat rec.pid)"
	cg_run a unshare -m sh -e enter /usr/hot/hot f 10
	kill -CONT "$(cat rec.pid)"
	stop rec
	check_stack ';hot\+0x[0-9a-f]+;hot\+0x[0-9a-f]+$'
	check_match "$(cat rec.err)" 'some frames have no symbols.* /usr/hot/hot'
}

# hold_deleted: start a program in the cgroup a, and delete its file. It waits for "release".
hold_deleted() {
	cg_make a
	cp /usr/hot/hot .
	mkfifo go
	cg_run a ./hot hold 0 f 50 <>go >said &
	held=$!
	wait_for test -s said
	rm hot
}

release() {
	echo >go
	wait "$held"
	stop rec
	check_stack ';main;f$'
	check_match "$(cgperf report --cgroup a)" '  f hot$'
}

test_an_older_process_whose_file_is_deleted() {
	hold_deleted
	start rec record
	release
}

# On arm64 the code is in the first segment, whose first mapping is longer than its last.
test_a_newer_process_whose_file_is_deleted() {
	start rec record
	kill -STOP "$(cat rec.pid)"
	hold_deleted
	kill -CONT "$(cat rec.pid)"
	release
}

test_a_file_that_is_written_again() {
	profile sh -c 'cat /usr/hot/hot >hot; chmod +x hot; ./hot release 5; sleep 1
		cat /usr/hot/new/hot >hot; ./hot release 10; sleep 1'
	check_stack ';release;removed$'
	check_stack ';release;added$'
}

test_deep_stacks() {
	profile hot nested 100
	check_ge "$(hits a ';main(;nested){101}$')" 45
}

test_kernel_and_user_frames_of_a_tracepoint() {
	cg_make a
	cgperf record -e syscalls:sys_enter_madvise -- work join a repeat 30 [ faults 1 ]
	check_contains "$(cgperf report)" '(period 1)'
	check_eq "$(hits a 'madvise')" 60
	# Half of it is in read(), and the recorder takes a part of the one CPU.
	cgperf record -e cpu-clock -F 10000 -- work join a alternate 4 100
	check_stack ';main;.*;ksys_read;vfs_read'
	# Debian 13's C library makes the call from a function that it does not export.
	if grep -q 'release version 2\.36' /lib/*/libc.so.6; then
		check_stack ';read;.*;ksys_read;vfs_read'
	else
		note "this C library's own frame is not checked"
	fi
	check_match "$(cgperf report --cgroup a)" ' vfs_read \[kernel\]$'
}

test_vdso() {
	cg_make a
	cgperf record -e syscalls:sys_enter_clock_gettime -- work join a spin 2
	check_match "$(cgperf report --cgroup a)" '\[vdso\]'
}

test_kernel_modules() {
	cg_make a
	cgperf record -e kmem:kmalloc -- sh -c \
		"echo 0 >$CG/a/cgroup.procs; cgperf stat -a -e page-faults -o /dev/null -- true"
	check_match "$(cgperf report --cgroup a --top 0)" ' [a-z_]+ \[kernel:cgperf\]$'
}

section() { sed -n "/^\[ $1/,/^\[ /p" changes | xargs; }

test_diff_of_two_builds() {
	profile hot release 10
	mv cgperf.data old
	profile /usr/hot/new/hot release 10
	cgperf diff --cgroup a old cgperf.data >changes
	check_match "$(section Matched)" \
		'pair 1: hits: (19|20)[.0-9]*% hits: (59|60)[.0-9]*%, change: \+(39|40)[.0-9]*% [- ]*slower hot slower hot '
	check_match "$(section Matched)" 'pair 2: .* f hot f hot '
	check_match "$(section 'Hot streams in old')" 'chain 1: hits: (49|50)[.0-9]*% -* removed hot '
	check_match "$(section 'Hot streams in new')" 'chain 1: hits: (9|10)\.[0-9]*% -* added hot '
	check_eq "$(grep -c -e removed -e added -e slower changes)" 3
}
