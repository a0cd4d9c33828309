/* SPDX-License-Identifier: GPL-2.0 */
/* The files of --switch-output. */
#ifndef CGPERF_RECORD_SERIES_H
#define CGPERF_RECORD_SERIES_H

#include "util/util.h"

/* A zeroed series is empty. */
struct file_series {
	u64 stamp;	/* of the last name, in hundredths of a second since 1970 */
	char **files;	/* those that are kept, oldest first */
	size_t count;
};

/* Returns a new name, "@base.TIMESTAMP", which the caller frees. */
char *file_series_next(struct file_series *series, const char *base);
/* @file has been written. The oldest is removed if there are more than @most, unless that is 0. */
void file_series_add(struct file_series *series, const char *file, u64 most);
void file_series_free(struct file_series *series);

#endif
