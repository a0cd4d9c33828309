/* SPDX-License-Identifier: GPL-2.0 */
/* What a printer is given. All text is safe text. */
#ifndef CGPERF_STAT_PRINT_ROW_H
#define CGPERF_STAT_PRINT_ROW_H

#include "cmd/stat/print/print.h"

/* A derived stat or a metric. It is blank if @value is NAN. */
struct figure {
	double value;
	const char *format;	/* perf's, such as "%7.2f%%" */
	const char *unit;
};

/* A cgroup, or one of its threads or places. */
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

/* Under metric_only it has no event or count, and a figure for each column. */
struct row {
	const struct subject *subject;
	const struct event *event;
	const char *label;
	struct count count;
	const struct figure *figures;
	size_t nr_figures;
};

/* One print of the rows. */
struct table {
	struct output *out;
	const struct report_options *options;
	const struct run *run;
	size_t number;		/* from 0 */
	bool stamped;		/* it is an interval, which ended at @time */
	u64 time;
	u64 elapsed;		/* in ns */
	double elapsed_variance;
	size_t repeats;		/* 0 unless it is their mean */
	bool indented;		/* cgroups come as a tree */
	size_t cgroup_width, unit_width;
	struct figure *columns;	/* under metric_only; each unit is a heading */
	size_t nr_columns;
};

struct printer {
	void (*begin)(const struct table *table);
	void (*row)(const struct table *table, const struct row *row);
	void (*figures)(const struct table *table, const struct row *row);
	void (*end)(const struct table *table);
};

extern const struct printer text_printer, csv_printer, json_printer;

/* A line of --audit. The other formats have comments for it. */
void json_audit(struct output *out, const char *label, u64 rows, u64 advance);

/* Whether the node was named as a tree. */
bool report_is_top(const struct report_options *options, const struct node *node);

/* The characters that text output takes for a node's name. */
size_t text_cgroup_width(const struct table *table, const struct node *node);

static inline const char *count_marker(const struct count *count)
{
	return count->state == NOT_COUNTED ? "<not counted>" : "<not supported>";
}

/* As perf's headings and JSON keys have it: "cpu", "core". */
const char *split_name(enum split split);

/* Whether a subject's label is followed by its number of CPUs. */
static inline bool split_sums_cpus(enum split split)
{
	return split > SPLIT_CPU;
}

/* In the event's unit; with two decimals, if that is a fraction of a count. */
void print_count(struct output *out, const struct row *row);
/* The running time in percent. Only a count that missed nothing shows 100.00. */
void print_coverage(struct output *out, const struct count *count);
/* The number alone, with the decimals of its format. */
void print_figure(struct output *out, const struct figure *figure);
/* "CPU2", "S0-D0" or "comm-tid". */
void print_subject(struct output *out, const struct subject *subject);

#endif
