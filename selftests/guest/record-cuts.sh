# SPDX-License-Identifier: GPL-2.0
# Where unwinding by rules ends, cgperf record goes on by frame pointers, and gives the real cause.
# needs: each-arch icount not=debug timeout=400 slow

# shellcheck source=selftests/lib/profile.sh
. /selftests/lib/profile.sh

RECORD='--call-graph dwarf --tree a -F 9973'
LIBC='libc.so.6\+0x[0-9a-f]+'

# check_cause REGEX: it is the only one that is given.
check_cause() {
	check_match "$(cat rec.err)" "stacks are truncated, since $1"
	check_eq "$(grep -c truncated rec.err)" 1 "causes in: $(cat rec.err)"
}

test_a_larger_size_is_not_advised_in_vain() {
	profile odd vast 10
	check_cause 'their callers lie deeper than the kernel can copy'
	profile odd sparse 10
	check_cause "the kernel's copy ends at a page that is not in memory"
}

# On arm64 the C library has frames, and other code leaves their pointer alone.
test_code_with_neither_rules_nor_frames() {
	profile ruleless sorted 10
	if [ "$(uname -m)" = aarch64 ]; then
		check_stack '^_start;.*;sorted;.*;compare;burn$'
	else
		check_cause 'code in /usr/hot/ruleless has neither unwind rules nor frame pointers'
	fi
}

test_frame_pointers_lead_on_where_the_copy_ends() {
	for size in 8 128 8192; do
		RECORD="--call-graph dwarf,$size --tree a -F 9973"
		profile sh -c 'framed roomy 10 vast 10 sparse 10; hot nested 100'
		for function in roomy vast sparse; do
			check_stack ";$LIBC;main;$function;burn\$"
		done
		check_ge "$(hits a ';main(;nested){101}$')" 45 "with $size bytes"
	done
}
