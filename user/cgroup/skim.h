/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Picks a few values out of JSON text. A parser would copy all of a container's
 * file, secrets included, and would take many times as long as the rest of a run.
 *
 * A value is a pointer to its first byte, in text that ends with a zero byte. Every
 * call takes NULL for a value that is missing, and none reads past damage.
 */
#ifndef CGPERF_CGROUP_SKIM_H
#define CGPERF_CGROUP_SKIM_H

#include "util/util.h"

/*
 * Finds an object's own members. A value is NULL if its key is absent. It stops once
 * it has them all, and returns false if it met damage before that.
 */
bool skim_members(const char *object, const char *const keys[], const char *values[], size_t count);
const char *skim_member(const char *object, const char *key);

/* Both give an array's element; or its closing bracket after the last; or NULL if damaged. */
const char *skim_first(const char *array);
const char *skim_next(const char *element);

/* Returns a string's bytes, which the caller frees; or NULL for any other value. */
char *skim_string(const char *value);

#endif
