// SPDX-License-Identifier: GPL-2.0
#define ZLIB_CONST
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

#include "cmd/serve/gzip.h"
#include "util/output.h"

/* zlib writes gzip's header and trailer if this is added to the window's bits. */
#define GZIP_WRAPPER	16
#define MEMORY_LEVEL	8
/* zlib's lengths have only 32 bits, so it is given this much at a time. */
#define STEP		65536

/* An item is "CODING" or "CODING;q=WEIGHT". A weight that is no number counts as 0. */
static enum gzip_acceptance read_item(char *item)
{
	const char *coding = strtok_r(item, "; \t", &item) ?: "";
	const char *weight = strtok_r(NULL, "; \t", &item);
	bool refused = weight && !strncasecmp(weight, "q=", 2) && !(strtod(weight + 2, NULL) > 0);

	if (!strcasecmp(coding, "gzip") || !strcasecmp(coding, "x-gzip"))
		return refused ? GZIP_REFUSED : GZIP_ACCEPTED;
	return !strcmp(coding, "*") && !refused ? GZIP_ANY_ACCEPTED : GZIP_UNSAID;
}

enum gzip_acceptance gzip_read_header(enum gzip_acceptance so_far, const char *header)
{
	char *copy = xstrdup(header);

	for (char *rest = copy; rest;) {
		enum gzip_acceptance said = read_item(strsep(&rest, ","));

		so_far = MAX(so_far, said);
	}
	free(copy);
	return so_far;
}

/* A page repeats itself so much that the quickest level does nearly as well as any. */
void *gzip_compress(const char *text, size_t length, size_t *size)
{
	z_stream stream = { .next_in = (const Bytef *)text };
	struct output out = { .fd = -1 };
	int ret = deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER,
			       MEMORY_LEVEL, Z_DEFAULT_STRATEGY);

	while (ret == Z_OK) {
		size_t left = length - stream.total_in;

		stream.avail_in = MIN(left, STEP);
		stream.next_out = (Bytef *)output_room(&out, STEP);
		stream.avail_out = STEP;
		ret = deflate(&stream, left > STEP ? Z_NO_FLUSH : Z_FINISH);
		out.used = stream.total_out;
	}
	if (ret != Z_STREAM_END)
		die("cannot compress the page: %s", zError(ret));
	deflateEnd(&stream);
	*size = out.used;
	return xreallocarray(out.buffer, out.used, 1);
}
