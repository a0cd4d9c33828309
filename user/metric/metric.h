/* SPDX-License-Identifier: GPL-2.0 */
/* A metric is an expression that is bound to this machine and to the events that it needs. */
#ifndef CGPERF_METRIC_H
#define CGPERF_METRIC_H

#include "metric/table.h"

/* These limit how deeply metrics refer to metrics, and the values and operators of the result. */
#define METRIC_MAX_DEPTH	64
#define METRIC_MAX_STEPS	65536

/**
 * struct metric - a chosen metric; it does not depend on its table any more
 * @name: as its definition spells it
 * @unit: the text after the value, as perf has it: "%  branch_miss_rate", or
 *	the name alone. It is also metric-unit, and the --metric-only heading.
 * @format: the printf format of the value: "%8.1f" or "%8.2f"
 * @events: what it needs counted, each once. The kernel's events come first,
 *	as one weak group unless the metric forbids that; tool events follow.
 *	Never empty: a constant metric has duration_time.
 * @scale: the number in ScaleUnit, or 1
 */
struct metric {
	char *name;
	char *unit;
	const char *format;
	struct event_list events;
	double scale;

	/* private: */
	struct expr_node *steps;	/* without names: an EXPR_NAME has its event's index in args[0] */
	size_t nr_steps;
	size_t result;
	double *values;			/* scratch, one for each step */
};

/* Sets the steps and the events of @metric, which the caller frees even on failure. */
int metric_compile(struct metric *metric, const struct metric_def *def,
		   const struct metric_table *table, const char *cpus, struct event_error *err);

/*
 * Returns the count of metric->events.events[@index] in the row being worked out,
 * scaled for the time it ran, but not by its unit, so clocks and tool events
 * are in ns. NAN if it was not counted or is not supported.
 */
typedef double (*metric_lookup_fn)(void *ctx, size_t index);

/*
 * Returns the value to print, with ScaleUnit applied. It is NAN, to be shown as
 * blank, if a count that it needs is missing or the result is not finite.
 */
double metric_eval(const struct metric *metric, metric_lookup_fn lookup, void *ctx);

#endif /* CGPERF_METRIC_H */
