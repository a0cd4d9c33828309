/* SPDX-License-Identifier: GPL-2.0 */
/* A metric's expression, bound to this machine, its events and the metrics that it names. */
#ifndef CGPERF_METRIC_PROGRAM_H
#define CGPERF_METRIC_PROGRAM_H

#include "metric/metric.h"

/* Sets the program and the events of @metric, which the caller frees even on failure. */
int program_compile(struct metric *metric, const struct metric_def *def,
		    const struct metric_table *table, const char *cpus, struct event_error *err);
void program_free(struct metric_program *program);

#endif /* CGPERF_METRIC_PROGRAM_H */
