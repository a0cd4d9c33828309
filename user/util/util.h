/* SPDX-License-Identifier: GPL-2.0 */
/* This is what every file needs: short types, the clock, messages and allocation. */
#ifndef CGPERF_UTIL_H
#define CGPERF_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <time.h>
#include <linux/types.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;	/* prints with %llu */
typedef __s64 s64;

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define __printf(format, first)	__attribute__((__format__(__printf__, format, first)))

/* Gives -1, 0 or 1, as a comparator must. */
#define COMPARE(a, b)		(((a) > (b)) - ((a) < (b)))

#define NSEC_PER_MSEC		1000000ULL
#define NSEC_PER_SEC		1000000000ULL

static inline u64 monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/* Returns the time left before @deadline by that clock, or zero if it has passed. */
static inline struct timespec time_until(u64 deadline)
{
	u64 now = monotonic_ns(), left = deadline > now ? deadline - now : 0;

	return (struct timespec){ left / NSEC_PER_SEC, left % NSEC_PER_SEC };
}

/* A message that shares stderr with CSV or JSON must not break its parser. */
enum message_style {
	MESSAGE_PLAIN,		/* cgperf: TEXT */
	MESSAGE_COMMENT,	/* # cgperf: TEXT */
	MESSAGE_JSON,		/* {"error" : "TEXT"}, or "warning" */
};

void message_set_style(enum message_style style);

/*
 * Each prints one line on stderr. The format has no newline, and the result is
 * made safe text, so users' names can be passed as they are. pr_err() returns
 * -1, for "return pr_err(...)".
 */
int pr_err(const char *format, ...) __printf(1, 2);
void pr_warn(const char *format, ...) __printf(1, 2);
_Noreturn void die(const char *format, ...) __printf(1, 2);

/* These exit with a message when memory runs out. */
void *xcheck(void *allocated);
void *xmalloc(size_t size);
void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *array, size_t count, size_t size);
char *xstrdup(const char *text);
char *xstrndup(const char *text, size_t length);
char *xasprintf(const char *format, ...) __printf(1, 2);
/* Returns a copy of @name as safe text, which util/text.h defines. */
char *text_safe(const char *name);

/* Makes room for one more element. The array must only ever have grown through this call. */
void *xgrow(void *array, size_t count, size_t size);

/* Adds a zeroed element to such an array, counts it, and points to it. */
#define APPEND(array, count) \
	((array) = xgrow(array, count, sizeof(*(array))), &(array)[(count)++])

#endif
