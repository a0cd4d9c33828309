/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The two ways to read a hardware counter: through its driver, or from its register.
 * The second changes nothing in the event, so they can be mixed freely. Both need
 * interrupts off, and the event on this CPU's PMU.
 */
#ifndef CGPERF_READ_H
#define CGPERF_READ_H

#include <linux/perf_event.h>

static inline u64 cgperf_driver_read(struct perf_event *event)
{
	event->pmu->read(event);
	return local64_read(&event->count);
}

#ifdef CONFIG_X86
#include "pmu/read_x86.h"
#else
#include "pmu/read_arm64.h"
#endif

#endif /* CGPERF_READ_H */
