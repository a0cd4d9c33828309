/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From Ice Lake on, Intel's topdown-* events are fractions in one register. The driver gives
 * them only to a perf group that "slots" leads, and a module's counters can have no leader.
 * General events count the same slots, so metrics use those.
 */
#ifndef CGPERF_EVENT_TOPDOWN_H
#define CGPERF_EVENT_TOPDOWN_H

#include <linux/perf_event.h>

#include "util/util.h"

/* Returns the metric expression that stands in for such an event, and NULL for any other. */
const char *topdown_formula(u32 type, u64 config);

#endif
