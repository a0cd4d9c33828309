/* SPDX-License-Identifier: GPL-2.0 */
/* The definitions of metrics: the built-in ones, and those read from perf's JSON files. */
#ifndef CGPERF_METRIC_TABLE_H
#define CGPERF_METRIC_TABLE_H

#include "event/event.h"

/* This limits the metrics in all files together. */
#define METRIC_MAX_COUNT	8192

/**
 * struct metric_def - a metric as it was written; absent strings are empty
 * @name: MetricName
 * @groups: MetricGroup, a list
 * @description: BriefDescription
 * @expr: MetricExpr
 * @scale_unit: ScaleUnit: a number, then text
 * @constraint: MetricConstraint
 * @pmu: Unit; a file for a hybrid CPU has a name once for each kind of core
 * @file: where it was read, or NULL if it is built in
 * @fault: why it cannot be used, or NULL if it can
 */
struct metric_def {
	const char *name;
	const char *groups;
	const char *description;
	const char *expr;
	const char *scale_unit;
	const char *constraint;
	const char *pmu;
	const char *file;
	const char *fault;
};

/* These separate the groups of a metric. No name after -M can hold a comma. */
#define METRIC_GROUP_SEPARATORS	";,"

struct metric_table;

/* A new table holds the built-in metrics. */
struct metric_table *metric_table_new(void);
void metric_table_free(struct metric_table *table);

/*
 * Adds the metrics of a file or folder, which hide earlier ones of the same name. Its events
 * go to the catalog. event/files/files.h says what becomes of a bad entry.
 */
int metric_table_load(struct metric_table *table, const char *path, struct event_error *err);

/* Returns the metrics that are not hidden, from index 0, and NULL after the last. */
const struct metric_def *metric_table_get(const struct metric_table *table, size_t index);

/* Cuts the next name off @list, as strsep() does, and drops the blanks around it. */
char *metric_next_name(char **list, const char *separators);

/* Put the file and name of @def before the text of @err, and return @code. */
int metric_def_blame(const struct metric_def *def, int code, struct event_error *err);

#endif
