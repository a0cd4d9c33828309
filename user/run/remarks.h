/* SPDX-License-Identifier: GPL-2.0 */
/* Says where a run's events count otherwise than their names suggest. */
#ifndef CGPERF_RUN_REMARKS_H
#define CGPERF_RUN_REMARKS_H

#include "run/layout.h"

/*
 * Makes remarks, as in event/remark.h, of the events that @layouts count on only some
 * kinds of core, and of those that cannot count at all. Empty @cpus are all.
 */
void remark_on_events(const struct event_list *events, const struct counter *counters,
		      struct layout *const *layouts, size_t nr_layouts, const struct cpu_list *cpus);

#endif
