/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A metric is a named expression over events. A command uses metrics like this:
 *
 *	table = metric_table_new();
 *	metric_table_load(table, path, &err);		for each --metric-file
 *	metric_list_select(&list, table, names, cpus, &err);	for each -M
 *	event_list_extend(&events, &list.metrics[i].events, &err);
 *	value = metric_eval(&list.metrics[i], lookup, row);	for each row
 *
 * Errors are returned as in event/event.h.
 */
#ifndef CGPERF_METRIC_SELECT_H
#define CGPERF_METRIC_SELECT_H

#include "metric/metric.h"

/* A zeroed list is empty. Appending may move @metrics. */
struct metric_list {
	struct metric *metrics;
	size_t nr;
};

/*
 * Append the metrics that @names asks for: metrics and metric groups, separated
 * by commas, in any case. One that is already in @list is not added again.
 * The members of a group that cannot be had are left out, with a remark.
 * @cpus is the text of -C, or NULL for all CPUs; #core_wide depends on it.
 */
int metric_list_select(struct metric_list *list, const struct metric_table *table,
		       const char *names, const char *cpus, struct event_error *err);

/* Does the same for one definition. */
int metric_list_add(struct metric_list *list, const struct metric_table *table,
		    const struct metric_def *def, const char *cpus, struct event_error *err);

/* Leaves an empty list. */
void metric_list_free(struct metric_list *list);

#endif
