/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_NEIGHBOURS_H
#define CGPERF_NEIGHBOURS_H

#include "pmu/counter.h"

/* The id of the watchdog's stand-in. No event has it. */
#define CGPERF_STAND_IN	CGPERF_MAX_EVENTS

bool cgperf_could_evict(const struct perf_event *event);
struct cgperf_counter *cgperf_stand_in_create(unsigned int cpu);
bool cgperf_watchdog_is_on(const struct cgperf_counter *stand_in);

#endif /* CGPERF_NEIGHBOURS_H */
