/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_NEIGHBOURS_H
#define CGPERF_NEIGHBOURS_H

#include "pmu/counter.h"

/* The id of the watchdog's reserve. No event has it. */
#define CGPERF_WATCHDOG_RESERVE	CGPERF_MAX_EVENTS

bool cgperf_could_evict(const struct perf_event *event);
struct cgperf_counter *cgperf_watchdog_reserve_create(unsigned int cpu);
bool cgperf_watchdog_is_on(const struct cgperf_counter *reserve);

#endif /* CGPERF_NEIGHBOURS_H */
