/* SPDX-License-Identifier: GPL-2.0 */
/* These are the rows that each output format is given. All text in them is safe text. */
#ifndef CGPERF_STAT_PRINT_ROW_H
#define CGPERF_STAT_PRINT_ROW_H

#include "metric/select.h"
#include "run/run.h"
#include "util/output.h"

enum format {
	FORMAT_TEXT,
	FORMAT_CSV,
	FORMAT_JSON,
};

/* A metric whose events are in the run's list, from index @first. */
struct print_metric {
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
 * struct print_options - what to print, and how
 * @format: which printer
 * @separator: of CSV fields
 * @title: what the text heading says was counted
 * @cgroups: rows have a cgroup column
 * @names: and the cgroup's names, which the run finds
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
struct print_options {
	enum format format;
	const char *separator;
	const char *title;
	bool cgroups;
	bool names;
	bool positional;
	enum scope scope;
	u64 depth;
	u64 *tops;
	size_t nr_tops;
	struct print_metric *metrics;
	size_t nr_metrics;
	bool metric_only;
	bool no_scale;
	bool csv_summary;
	enum sort_by sort_by;
	size_t sort_index;
	u64 top;
};

/* A figure is a derived stat or a metric. It is blank if @value is NAN. */
struct figure {
	double value;
	const char *format;	/* perf's, such as "%7.2f%%" */
	const char *unit;
	bool named;		/* its unit is shown even if it is blank, as that of -M is */
};

/* A subject is what a row is about: a cgroup, or one of its threads or places. */
struct subject {
	const struct node *node;
	const struct part *part;	/* NULL if it has counted nothing */
	u64 key;
	const char *label;		/* of the place, or the thread's name; NULL if whole */
	u32 nr_cpus;
};

enum count_state {
	COUNTED,
	NOT_COUNTED,
	NOT_SUPPORTED,
};

struct count {
	enum count_state state;
	u64 value;		/* scaled for time, but not by the event's unit */
	u64 enabled, running;
	double variance;	/* the standard error of repeats, in percent */
};

/* Under --metric-only a row has no event or count, and has a figure for each column. */
struct row {
	const struct subject *subject;
	const struct event *event;
	const char *label;
	struct count count;
	const struct figure *figures;
	size_t nr_figures;
};

/* A table is one printing of all the rows, such as that of an interval. */
struct table {
	struct output *out;
	const struct format_ops *ops;
	const struct print_options *options;
	const struct run *run;
	size_t number;		/* from 0 */
	bool stamped;		/* it is an interval, which ended at the run's last snapshot */
	u64 elapsed;		/* in ns */
	double elapsed_variance;
	size_t repeats;		/* 0 unless it is their mean */
	bool indented;		/* cgroups come as a tree */
	size_t cgroup_width, cgroup_limit, unit_width;
	struct figure *columns;	/* under metric_only; each unit is a heading */
	size_t nr_columns;
	bool holes;		/* a zero byte is written in place of each cgroup */
};

/* Only @cgroup may write anything that tells one cgroup from another. */
struct format_ops {
	void (*begin)(const struct table *table);
	void (*row)(const struct table *table, const struct row *row);
	void (*figures)(const struct table *table, const struct row *row);
	void (*cgroup)(const struct table *table, const struct node *node);
	void (*end)(const struct table *table);
	bool trims;		/* no line ends in a space */
};

extern const struct format_ops text_ops, csv_ops, json_ops;

/* Writes a line of --audit. The other formats write that line as a comment. */
void json_audit(struct output *out, const char *label, u64 rows, u64 advance);

/* Whether the node was named as a tree. */
bool is_named_tree(const struct print_options *options, const struct node *node);

/* The characters that text output takes for a node's name. */
size_t text_cgroup_width(const struct table *table, const struct node *node);

/* Returns the word in perf's headings and JSON keys, such as "cpu" or "core". */
const char *split_name(enum split split);

/* Whether a subject's label is followed by its number of CPUs. */
static inline bool split_sums_cpus(enum split split)
{
	return split > SPLIT_CPU;
}

/* Prints the count in the event's unit, with two decimals if its scale is not whole; or a marker. */
void print_count(struct output *out, const struct row *row);
/* Prints the running time in percent. Only a count that missed nothing shows 100.00. */
void print_coverage(struct output *out, const struct count *count);
/* Prints the number without its unit, with the decimals of its format. */
void print_figure(struct output *out, const struct figure *figure);
/* Prints the format's fields for the cgroup, or leaves a hole for them. */
void print_cgroup(const struct table *table, const struct node *node);
/* Prints @rows, which were written with holes, as those of @node. */
void print_filled(const struct table *table, const struct output *rows, const struct node *node);
/* Prints a label such as "CPU2", "S0-D0" or "comm-tid". */
void print_subject(struct output *out, const struct subject *subject);

#endif
