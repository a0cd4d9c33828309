/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_PLAN_H
#define CGPERF_PLAN_H

#include "cpu/cpu.h"

/*
 * The plan that was last made for @schedule, if it still holds. When counters move at the
 * switch, one that serves every group outlasts the turn.
 */
static __always_inline const struct cgperf_plan *
cgperf_plan_cached(const struct cgperf_cpu *cpu, const struct cgperf_schedule *schedule)
{
	if (unlikely(schedule->generation != cpu->generation))
		return NULL;
	if (schedule->turn == cpu->turn || (cpu->swapping && !schedule->plan->partial))
		return schedule->plan;
	return NULL;
}

bool cgperf_still_on(struct cgperf_cpu *cpu, struct cgperf_counter *counter);
bool cgperf_catch_up(struct cgperf_cpu *cpu, struct cgperf_counter *counter);
const struct cgperf_plan *cgperf_plan_load(struct cgperf_cpu *cpu, struct cgperf_schedule *schedule);

#endif /* CGPERF_PLAN_H */
