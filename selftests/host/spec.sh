# SPDX-License-Identifier: GPL-2.0
# The YNL spec and the uAPI header say the same. runner/ynl.sh holds the module to the spec.

SPEC=$TOP/Documentation/netlink/cgperf.yaml
HEADER=$TOP/include/uapi/linux/cgperf.h

agree() {
	/usr/bin/python3 "$TOP/selftests/spec/header.py" "$1" "$2" >numbers.c &&
		cc -fsyntax-only numbers.c
}

test_spec_and_header_agree() {
	check agree "$SPEC" "$HEADER"
	check_ge "$(grep -c _Static_assert numbers.c)" 100 "numbers compared"
}

test_a_difference_is_seen() {
	sed 's/value: 16$/value: 17/' "$SPEC" >spec.yaml
	check_error CGPERF_MAX_NESTING agree spec.yaml "$HEADER"
	sed 's/^\tCGPERF_A_CPU_TURNS,/\tCGPERF_A_CPU_NEW,\n&/' "$HEADER" >header.h
	check_error CGPERF_A_CPU_NEW agree "$SPEC" "$PWD/header.h"
	sed '/CGPERF_A_SEQ,/s/u64/u32/' "$HEADER" >header.h
	check_error CGPERF_A_SEQ agree "$SPEC" "$PWD/header.h"
}
