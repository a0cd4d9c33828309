// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/util.h"

void *xcheck(void *allocated)
{
	if (!allocated)
		die("out of memory");
	return allocated;
}

void *xmalloc(size_t size)
{
	return xcheck(malloc(size ?: 1));
}

void *xcalloc(size_t count, size_t size)
{
	return xcheck(calloc(count ?: 1, size ?: 1));
}

void *xreallocarray(void *array, size_t count, size_t size)
{
	return xcheck(reallocarray(array, count ?: 1, size ?: 1));
}

char *xstrdup(const char *text)
{
	return xcheck(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
	return xcheck(strndup(text, length));
}

char *xasprintf(const char *format, ...)
{
	char *text = NULL;
	va_list args;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	return xcheck(text);
}

void *xgrow(void *array, size_t count, size_t size)
{
	/* The capacity is the next power of two, so it need not be stored. */
	if (!(count & (count - 1)))
		array = xreallocarray(array, 2 * count, size);
	memset((char *)array + count * size, 0, size);
	return array;
}
