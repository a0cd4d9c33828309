/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a file under a temporary name, so that it replaces the old one only when whole. */
#ifndef CGPERF_UTIL_FILE_H
#define CGPERF_UTIL_FILE_H

#include <stdbool.h>
#include <stdio.h>

/* Returns -1, with errno, for a failure that ferror() would not show. */
typedef int file_writer(FILE *file, const void *data);

/* Both return -1 after a message. A device or a pipe is written in place. */
int file_write(const char *path, file_writer *writer, const void *data);
/* Finds out early, and without changing anything, whether @path could be written. */
int file_check(const char *path);

/* Whether both paths lead to one file. */
bool same_file(const char *first, const char *second);

#endif
