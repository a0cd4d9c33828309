/* SPDX-License-Identifier: GPL-2.0 */
/* HTTP's gzip coding: whether a client takes it, and the coding itself. */
#ifndef CGPERF_SERVE_GZIP_H
#define CGPERF_SERVE_GZIP_H

#include "util/util.h"

/* What a request has said of gzip. A later one here overrides an earlier. */
enum gzip_wish {
	GZIP_UNSAID,
	GZIP_ANY_ACCEPTED,	/* by "*" */
	GZIP_ACCEPTED,
	GZIP_REFUSED,
};

/* Adds one Accept-Encoding header to the @wish of those before it. */
enum gzip_wish gzip_add_wish(enum gzip_wish wish, const char *header);

static inline bool gzip_is_accepted(enum gzip_wish wish)
{
	return wish == GZIP_ANY_ACCEPTED || wish == GZIP_ACCEPTED;
}

/* Returns @size bytes, which the caller frees. */
void *gzip_compress(const char *text, size_t length, size_t *size);

#endif
