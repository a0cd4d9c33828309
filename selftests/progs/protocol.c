// SPDX-License-Identifier: GPL-2.0
/*
 * Tests of the module's protocol, from a libnl client that shares no code with
 * the tool. A test that fails says why, and exits with 1.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/client.h"
#include "protocol/tests.h"

#define MAX_ARGS	5

#define DESCRIBE(name, nr_args)	{ #name, nr_args, run_##name },

static const struct test {
	const char *name;
	int nr_args;
	void (*run)(const long *args);
} tests[] = { FOR_EACH_TEST(DESCRIBE) };

int main(int argc, char **argv)
{
	long args[MAX_ARGS] = { };

	setlinebuf(stdout);
	for (const struct test *test = tests; test < tests + ARRAY_SIZE(tests); test++) {
		if (argc != test->nr_args + 2 || strcmp(argv[1], test->name))
			continue;
		for (int i = 0; i < test->nr_args; i++)
			args[i] = (long)strtoul(argv[i + 2], NULL, 0);
		test->run(args);
		return 0;
	}
	errx(2, "usage: protocol TEST [NUMBER]...; see selftests/progs/protocol/tests.h");
}
