// SPDX-License-Identifier: GPL-2.0
/*
 * Known call stacks, for tests to sample: "hot FUNCTION N..." runs N million
 * instructions in each function in turn. With NEW_BUILD it is a later version of
 * the program, in which "release" does other work.
 */

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "hot.h"

static void f(long millions)
{
	BURN(millions);
}

static void g(long millions)
{
	BURN(millions);
}

static void mangled(long millions) asm("_ZN4shop4cartIiE3addEi");
static void mangled(long millions)
{
	BURN(millions);
}

static void nested(long depth)
{
	if (depth)
		nested(depth - 1);
	else
		BURN(5);
}

#ifdef NEW_BUILD
static void added(long millions)
{
	BURN(millions);
}
#else
static void removed(long millions)
{
	BURN(millions);
}
#endif

static void slower(long millions)
{
	BURN(millions);
}

static void release(long millions)
{
#ifdef NEW_BUILD
	slower(6 * millions);
	f(3 * millions);
	added(millions);
#else
	slower(2 * millions);
	f(3 * millions);
	removed(5 * millions);
#endif
}

static char *fresh_pages(long count)
{
	size_t size = count * getpagesize();
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "mmap");
	madvise(pages, size, MADV_NOHUGEPAGE);
	return pages;
}

/* These two take N page faults, at very different rates. */
static void fast_faults(long count)
{
	char *pages = fresh_pages(count);

	for (long i = 0; i < count; i++)
		pages[i * getpagesize()] = 1;
}

static void slow_faults(long count)
{
	char *pages = fresh_pages(count);

	for (long i = 0; i < count; i++) {
		pages[i * getpagesize()] = 1;
		usleep(200);
	}
}

/* Says that it is up, and waits for a line. */
static void hold(long unused)
{
	puts("holding");
	fflush(stdout);
	getchar();
}

static const struct function {
	const char *name;
	void (*run)(long number);
} functions[] = {
	{ "f", f }, { "g", g }, { "mangled", mangled }, { "nested", nested },
	{ "library", library }, { "release", release }, { "fast-faults", fast_faults },
	{ "slow-faults", slow_faults }, { "hold", hold }, { }
};

int main(int argc, char **argv)
{
	for (int i = 1; i + 1 < argc; i += 2) {
		const struct function *function = functions;

		while (function->name && strcmp(function->name, argv[i]))
			function++;
		if (!function->name)
			errx(2, "no function '%s'", argv[i]);
		function->run(strtol(argv[i + 1], NULL, 10));
	}
	return 0;
}
