/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the perf core knows of the PMU's other users. It changes this only on the CPU
 * concerned, with interrupts off, so ask in the same way.
 */
#ifndef CGPERF_NEIGHBOURS_H
#define CGPERF_NEIGHBOURS_H

#include "cpu/cpu.h"

/* The counters that other users hold, those of the running task included. */
static inline unsigned int cgperf_others(const struct cgperf_core *core, unsigned int ours)
{
	return max_t(int, core->active_oncpu - ours, 0);
}

/* Whether some event of the CPU, ours or another's, had no room when the core last placed them. */
static inline bool cgperf_cpu_event_waits(const struct cgperf_core *core)
{
	return cgperf_core_cpu_events(core)->rotate_necessary;
}

/* The same for the running task's events, which the core places after all of the CPU's. */
static inline bool cgperf_task_event_waits(const struct cgperf_core *core)
{
	return cgperf_core_task_events(core) && cgperf_core_task_events(core)->rotate_necessary;
}

/* When the core will next rotate events; 0 unless one is waiting, or was a tick ago. */
static inline ktime_t cgperf_next_rotation(const struct cgperf_core *core)
{
	return core->hrtimer_active ? hrtimer_get_expires(&core->hrtimer) : 0;
}

#endif /* CGPERF_NEIGHBOURS_H */
