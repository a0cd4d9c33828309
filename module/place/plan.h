/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_PLAN_H
#define CGPERF_PLAN_H

#include "cpu/cpu.h"

/*
 * The plan that was last made for @cache, if it still holds. When counters move at the
 * switch, one that serves every group outlasts the turn.
 */
static __always_inline const struct cgperf_plan *
cgperf_plan_cached(const struct cgperf_cpu *cpu, const struct cgperf_plan_cache *cache)
{
	if (unlikely(cache->generation != cpu->place.generation))
		return NULL;
	if (cache->turn == cpu->turn.number || (cgperf_is_swapping(cpu) && !cache->plan->partial))
		return cache->plan;
	return NULL;
}

bool cgperf_catch_up(struct cgperf_cpu *cpu, struct cgperf_counter *counter);
const struct cgperf_plan *cgperf_plan_load(struct cgperf_cpu *cpu, struct cgperf_plan_cache *cache);

#endif /* CGPERF_PLAN_H */
