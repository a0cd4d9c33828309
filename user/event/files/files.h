/* SPDX-License-Identifier: GPL-2.0 */
/* Reads perf's JSON: one file, one CPU's folder, or the whole pmu-events tree. */
#ifndef CGPERF_EVENT_FILES_H
#define CGPERF_EVENT_FILES_H

#include "event/files/entry.h"

/* These limit the bytes in a file, and the files in a folder. */
#define FILES_MAX_SIZE		(16 << 20)
#define FILES_MAX_COUNT		1024

/* Any error but -ENOSPC is that entry's alone. */
typedef int files_metric_fn(void *ctx, const struct file_entry *entry, struct event_error *err);

/*
 * Puts the events in the catalog, and gives the metrics to @take_metric unless that is
 * NULL. A bad entry or file gets a remark; it is an error only if nothing is good.
 */
int files_read(const char *path, files_metric_fn *take_metric, void *ctx, struct event_error *err);

/* Reads only the events, for a command that has no metrics. Returns -1 after a message. */
int files_read_events(const char *path);

#endif
