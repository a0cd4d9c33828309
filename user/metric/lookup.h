/* SPDX-License-Identifier: GPL-2.0 */
/* What a name means in a metric's expression. That depends on the metric's kind of core. */
#ifndef CGPERF_METRIC_LOOKUP_H
#define CGPERF_METRIC_LOOKUP_H

#include "metric/table.h"

/* A Unit that is not a PMU is ignored, unless it was surely meant for a kind of core. */
int lookup_check_unit(const struct metric_def *def, struct event_error *err);

/* A metric that is for one kind of core never takes another kind's event for a bare name. */
int lookup_events(const struct metric_def *def, const char *name, struct event_list *found,
		  struct event_error *err);
bool lookup_has_event(const struct metric_def *def, const char *name);

/*
 * Finds the metric that @name means in @user: one for its own kind of core, or else one
 * for all. *@found is NULL if the name is no metric's.
 */
int lookup_metric(const struct metric_table *table, const struct metric_def *user, const char *name,
		  const struct metric_def **found, struct event_error *err);

#endif
