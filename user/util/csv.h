/* SPDX-License-Identifier: GPL-2.0 */
/* Fields between a separator of the user's choice, as -x asks for. */
#ifndef CGPERF_UTIL_CSV_H
#define CGPERF_UTIL_CSV_H

#include "util/output.h"

/* Takes the argument of -x. Returns -1 after a message. */
int csv_take_separator(const char *text, const char **separator);

/*
 * Quotes what has been written since @used was @start if a parser could split it, or
 * take its line for a comment.
 */
void csv_quote(struct output *out, size_t start, const char *separator);

#endif
