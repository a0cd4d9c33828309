/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Picks a few values out of JSON text. A parser would copy all of a container's
 * file, secrets included, and would take many times as long as the rest of a run.
 *
 * A value is a pointer to its first byte, in text that ends with a zero byte and then has
 * SKIM_SLACK more that may be read. Every call takes NULL for a value that is missing.
 */
#ifndef CGPERF_NAMES_SKIM_H
#define CGPERF_NAMES_SKIM_H

#include "util/util.h"

#define SKIM_SLACK		32
/* Room for a path, or for the longest name with each of its bytes escaped. */
#define SKIM_STRING_SIZE	8192

/*
 * Finds an object's own members. A value is NULL if its key is absent. It stops once
 * it has them all, and returns false if it met damage before that.
 */
bool skim_members(const char *object, const char *const keys[], const char *values[], size_t count);
const char *skim_member(const char *object, const char *key);

/* Both give an array's element; or its closing bracket after the last; or NULL if damaged. */
const char *skim_first(const char *array);
const char *skim_next(const char *element);

/* Returns @text, which can be skimmed in turn; or NULL if @value is too long, or no string. */
char *skim_string(char text[SKIM_STRING_SIZE], const char *value);

#endif
