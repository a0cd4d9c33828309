/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_STAT_PRINT_INTERNAL_H
#define CGPERF_STAT_PRINT_INTERNAL_H

#include "cmd/stat/print/row.h"

/* Of one value over the repeats. */
struct spread {
	double sum, squares;
};

/* Under metric_only and without metrics: which derived stat of which event. */
struct column_source {
	size_t event, stat;
};

struct report {
	const struct report_options *options;
	struct run *run;
	const struct printer *printer;
	struct derived *derived;
	struct table table;
	struct view view;
	char **labels;			/* of the events, as safe text */
	char **metric_units;		/* likewise */
	bool *warned;			/* by event */
	struct figure *figures;		/* room for any row's */
	struct column_source *sources;
	size_t repeats;
	struct spread elapsed;
};

/* columns.c; returns -1 after a message if there are none. */
int columns_find(struct report *report);

/* count.c */
struct count report_count(const struct report *report, const struct subject *subject, size_t event);
/* As a double; NAN if there is none. */
double report_value(const struct report *report, const struct subject *subject, size_t event);
double report_metric(const struct report *report, const struct subject *subject, size_t metric);
/* The standard error of the mean, in percent of it. */
double spread_variance(const struct spread *spread, size_t count);

/* select.c */
struct subjects {
	struct subject *all;
	size_t count, room;
};

/* The cgroups to print, in order; or the threads, if they are sorted. */
void select_subjects(const struct report *report, struct subjects *subjects);
/* Appends the threads or places of a node; or the node itself, if the run is not split. */
void select_parts(const struct report *report, const struct node *node, struct subjects *subjects);

#endif
