/* SPDX-License-Identifier: GPL-2.0 */
/* Opens an event for all the tasks of a CPU, and finds out why the kernel refuses one. */
#ifndef CGPERF_SAMPLE_OPEN_H
#define CGPERF_SAMPLE_OPEN_H

#include <linux/perf_event.h>

#include "util/util.h"

/* Returns a descriptor, or -1 and errno. */
int open_event(struct perf_event_attr *attr, int cpu);
/* Says why @attr was refused with @error, and returns -1. */
int explain_refusal(const struct perf_event_attr *attr, const char *label, int cpu, int error);

/* Whether any CPU can sample cycles. */
bool can_sample_cycles(void);
bool is_clock(const struct perf_event_attr *attr);

#endif
