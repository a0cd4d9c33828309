/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names are users' bytes. "Safe text" keeps printable UTF-8 as it is, in any
 * locale, and shows every other byte as \xNN: those of C0 and C1 controls, of
 * line separators and direction overrides, and those that are not UTF-8.
 */
#ifndef CGPERF_TEXT_H
#define CGPERF_TEXT_H

#include <stddef.h>

/* The room that a copy may need for a string of @length bytes. */
#define TEXT_SAFE_SIZE(length)	(4 * (length) + 1)

/* Writes @name as safe text. Returns the end of what was written. */
char *text_safe_copy(char *to, const char *name);

/* Counts the characters, not the bytes, of safe text. */
size_t text_length(const char *safe);

#endif
