/* SPDX-License-Identifier: GPL-2.0 */
/* A made-up sysfs, and a repeatable source of chance, for the event and metric tests. */
#ifndef CGPERF_TEST_MACHINE_H
#define CGPERF_TEST_MACHINE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <cmocka.h>

#include "sysfs.h"

#define PICK(array)	((array)[chance(ARRAY_SIZE(array))])

#define assert_contains(text, part) do {				\
	if (!strstr(text, part))					\
		fail_msg("no \"%s\" in \"%s\"", part, text);		\
} while (0)

static inline size_t chance(size_t limit)
{
	static unsigned short seed[3] = { 1, 2, 3 };

	return nrand48(seed) % limit;
}

/* Remarks are printed at exit, and would look like trouble. Returns @status. */
static inline int hide_remarks(int status)
{
	stderr = xcheck(fopen("/dev/null", "w"));
	return status;
}

#endif
