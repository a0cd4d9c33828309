/* SPDX-License-Identifier: GPL-2.0 */
/* Works out the number that a row shows, which is scaled once and averaged over repeats. */
#ifndef CGPERF_STAT_PRINT_COUNT_H
#define CGPERF_STAT_PRINT_COUNT_H

#include "cmd/stat/print/row.h"

/* These sums give the mean and the spread of one value over the repeats. */
struct spread {
	double sum, squares;
};

/* Under --metric-only without -M, each column is one derived stat of one event. */
struct column_source {
	size_t event, stat;
};

struct printer {
	const struct print_options *options;
	struct run *run;
	struct derived *derived;
	struct table table;
	struct output quiet_rows;	/* of this table, with holes; empty until they are needed */
	struct view view;
	char **labels;			/* of the events, as safe text */
	char **metric_units;		/* likewise */
	bool *warned;			/* by event */
	struct figure *figures;		/* room for any row's */
	struct column_source *sources;
	size_t repeats;
	struct spread elapsed;
};

struct count subject_count(const struct printer *printer, const struct subject *subject,
			   size_t event);
/* Returns that count as a double, or NAN if there is none. */
double subject_value(const struct printer *printer, const struct subject *subject, size_t event);
double subject_metric(const struct printer *printer, const struct subject *subject, size_t metric);
/* Returns the standard error of the mean, as a percentage of the mean. */
double spread_variance(const struct spread *spread, size_t count);

/* Takes the run's interval as one more repeat. It uses each part's @data. */
void printer_add_repeat(struct printer *printer);

#endif
