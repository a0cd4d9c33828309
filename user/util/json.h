/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_JSON_H
#define CGPERF_JSON_H

#include <jansson.h>

/*
 * Reads a JSON file that a person wrote, of at most @limit bytes. On failure it
 * returns NULL, and @why says what is wrong and where, but not in which file. On
 * success @why is empty, or is a warning of a key that is given twice.
 */
json_t *json_read_file(const char *path, size_t limit, char *why, size_t why_size);

#endif
