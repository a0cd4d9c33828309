/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the known name that is closest to a mistyped one. */
#ifndef CGPERF_UTIL_SUGGEST_H
#define CGPERF_UTIL_SUGGEST_H

#include <stddef.h>

#define SUGGEST_MAX_NAME	255

/* The caller sets @typed and zeroes the rest, offers each known name, then asks for the text. */
struct suggestion {
	const char *typed;
	size_t distance;
	char text[SUGGEST_MAX_NAME + 32];
};

void suggestion_offer(struct suggestion *suggestion, const char *known);
/* Returns "; did you mean 'NAME'?", or @otherwise if no name came close. */
const char *suggestion_text(const struct suggestion *suggestion, const char *otherwise);

#endif
