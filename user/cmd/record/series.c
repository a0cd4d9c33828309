// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/record/series.h"

/* The form is perf's. The time is UTC and only rises, so no name is ever used twice. */
char *file_series_next(struct file_series *series, const char *base)
{
	struct timespec now;
	struct tm parts;
	char date[32];

	clock_gettime(CLOCK_REALTIME, &now);

	u64 stamp = now.tv_sec * 100 + now.tv_nsec / (NSEC_PER_SEC / 100);

	series->stamp = stamp > series->stamp ? stamp : series->stamp + 1;
	now.tv_sec = series->stamp / 100;
	strftime(date, sizeof(date), "%Y%m%d%H%M%S", gmtime_r(&now.tv_sec, &parts));
	return xasprintf("%s.%s%02llu", base, date, series->stamp % 100);
}

void file_series_add(struct file_series *series, const char *file, u64 most)
{
	if (!most)
		return;
	*APPEND(series->files, series->count) = xstrdup(file);
	if (series->count <= most)
		return;
	/* Whoever collects the files may have taken it. */
	if (unlink(series->files[0]) && errno != ENOENT)
		pr_warn("cannot remove %s: %s", series->files[0], strerror(errno));
	free(series->files[0]);
	memmove(series->files, series->files + 1, --series->count * sizeof(*series->files));
}

void file_series_free(struct file_series *series)
{
	for (size_t i = 0; i < series->count; i++)
		free(series->files[i]);
	free(series->files);
}
