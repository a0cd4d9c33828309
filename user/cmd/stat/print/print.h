/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a run's last snapshot as perf stat would. */
#ifndef CGPERF_STAT_PRINT_PRINT_H
#define CGPERF_STAT_PRINT_PRINT_H

#include "metric/select.h"
#include "run/run.h"
#include "util/output.h"

enum format {
	FORMAT_TEXT,
	FORMAT_CSV,
	FORMAT_JSON,
};

/* A metric whose events are in the run's list, from index @first. */
struct report_metric {
	const struct metric *metric;
	size_t first;
};

#define DEPTH_ALL	(~0ULL)

enum sort_by {
	SORT_NONE,
	SORT_NAME,
	SORT_EVENT,
	SORT_METRIC,
};

/**
 * struct report_options - what to print, and how
 * @format: which printer
 * @separator: of CSV fields
 * @title: what the text heading says was counted
 * @cgroups: rows have a cgroup column
 * @positional: the targets count different events, and rows follow the events' order
 * @scope: whether a tree's cgroups include their descendants
 * @depth: levels of a tree to print below each of @tops
 * @tops: ids of the cgroups that were named as trees
 * @nr_tops: their number
 * @metrics: of -M
 * @nr_metrics: their number
 * @metric_only: one line of metrics, or else of derived stats, in place of rows
 * @no_scale: raw counts
 * @csv_summary: CSV rows of totals begin with "summary"
 * @sort_by: the order of cgroups, or of threads; counts and metrics fall
 * @sort_index: the event or metric
 * @top: how many of them to print, once sorted; 0 for all
 */
struct report_options {
	enum format format;
	const char *separator;
	const char *title;
	bool cgroups;
	bool positional;
	enum scope scope;
	u64 depth;
	u64 *tops;
	size_t nr_tops;
	struct report_metric *metrics;
	size_t nr_metrics;
	bool metric_only;
	bool no_scale;
	bool csv_summary;
	enum sort_by sort_by;
	size_t sort_index;
	u64 top;
};

struct report;

/* All three must outlive the report. NULL after a message. */
struct report *report_new(const struct report_options *options, struct run *run,
			  struct output *out);
/* Takes NULL too. */
void report_free(struct report *report);

/* These leave the flush to the caller. The first stamps each row with the time. */
void report_interval(struct report *report);
/* Since the start; or the mean of the repeats, if any have been added. */
void report_totals(struct report *report, enum span span);

/* Takes the run's interval as one more repeat. It uses each part's @data. */
void report_add_repeat(struct report *report);

/* For each event, the raw counts of all rows beside what its counters advanced. */
void report_audit(struct report *report);

/* Warns, once for each, of the groups that have never had their counters. */
void report_warn(struct report *report);

#endif
