// SPDX-License-Identifier: GPL-2.0
/* The numbers that util/output.c formats without printf(). */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <cmocka.h>

#include "util/output.h"

static void check_fixed(double value, int decimals)
{
	struct output out = { .fd = -1 };
	char wanted[400];

	snprintf(wanted, sizeof(wanted), "%.*f", decimals, value);
	output_fixed(&out, value, decimals);
	output_bytes(&out, "", 1);
	if (strcmp(out.buffer, wanted))
		fail_msg("%a with %d decimals is %s, not %s", value, decimals, wanted, out.buffer);
	output_free(&out);
}

static void edges_are_as_printf_has_them(void **state)
{
	static const double values[] = {
		0, -0.0, 0.015, 0.025, 1.115, 0.125, 0.375, 0.5, 1.5, 2.5, 0.995, 99.9999999996, -1.005,
		5e-324, 0x1p53, 1e18, 0x1p64, 1e308, INFINITY, -INFINITY, NAN,
	};

	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		for (int decimals = 0; decimals <= 9; decimals++)
			check_fixed(values[i], decimals);
}

/* Random values are hardly ever near a tie, so most of these are made to be. */
static void random_values_are_as_printf_has_them(void **state)
{
	srand48(1);
	for (int i = 0; i < 50000; i++) {
		int decimals = lrand48() % 10;
		double value = ldexp(drand48(), lrand48() % 90 - 25);
		double tie = ((lrand48() >> lrand48() % 31) + 0.5) / pow(10, decimals);

		check_fixed(value, decimals);
		check_fixed(tie, decimals);
		check_fixed(nextafter(tie, 0), decimals);
		check_fixed(nextafter(tie, INFINITY), decimals);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(edges_are_as_printf_has_them),
		cmocka_unit_test(random_values_are_as_printf_has_them),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
