/* SPDX-License-Identifier: GPL-2.0 */
/* HTTP's gzip coding: whether a client takes it, and the coding itself. */
#ifndef CGPERF_SERVE_GZIP_H
#define CGPERF_SERVE_GZIP_H

#include "util/util.h"

/* What a request has said of gzip. Each value overrides those above it. */
enum gzip_acceptance {
	GZIP_UNSAID,
	GZIP_ANY_ACCEPTED,	/* by "*" */
	GZIP_ACCEPTED,
	GZIP_REFUSED,
};

/* Adds one Accept-Encoding header to what the request has said @so_far. */
enum gzip_acceptance gzip_read_header(enum gzip_acceptance so_far, const char *header);

static inline bool gzip_is_accepted(enum gzip_acceptance acceptance)
{
	return acceptance == GZIP_ANY_ACCEPTED || acceptance == GZIP_ACCEPTED;
}

/* Returns @size bytes, which the caller frees. */
void *gzip_compress(const char *text, size_t length, size_t *size);

#endif
