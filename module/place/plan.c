// SPDX-License-Identifier: GPL-2.0
/*
 * Deciding which counters the next slice is charged for, and getting them ready. This runs
 * between two slices, on the CPU concerned and with interrupts off.
 */
#include "place/plan.h"
#include "place/swap.h"
#include "place/turn.h"

/* Pass over what a counter has counted for nobody. Returns false if it is off. */
bool cgperf_catch_up(struct cgperf_cpu *cpu, struct cgperf_counter *counter)
{
	if (counter->read_in == cpu->slice.number)
		return true;
	if (!counter->on)
		return false;

	/* A counter that is on, but that the plans have left out, counts as off meanwhile. */
	if (counter->hardware && (cgperf_is_swapping(cpu) || cpu->cost.rationed))
		cgperf_counter_resume(counter, cgperf_counter_read(counter), cpu->slice.number);
	else
		counter->last = cgperf_counter_read(counter);
	counter->read_in = cpu->slice.number;
	return true;
}

static bool catch_up_plan(struct cgperf_cpu *cpu, const struct cgperf_plan *plan)
{
	bool all_on = true;

	for (unsigned int i = 0; i < plan->nr; i++)
		if (plan->counters[i]->read_in != cpu->slice.number)
			all_on &= cgperf_catch_up(cpu, plan->counters[i]);
	return all_on;
}

/* Put on as many groups of @demand as fit, and take the others' counters out of @set. */
static void swap_in(struct cgperf_cpu *cpu, const struct cgperf_view *view,
		    const struct cgperf_demand *demand, unsigned long *set)
{
	struct cgperf_fit fit = {
		.ops = &cgperf_swap_ops,
		.pmu = cpu,
		.view = view,
		.capacity = &cpu->place.capacity,
	};

	cgperf_fit_pinned(&fit, demand);
	cgperf_fit_flexible(&fit, demand, cpu->turn.number);
	bitmap_andnot(set, set, cpu->hardware, CGPERF_MAX_EVENTS);
	bitmap_or(set, set, fit.picked, CGPERF_MAX_EVENTS);
}

/* By timer, a cgroup can only ask. If the leader has had a turn's worth, end that now. */
static void ask_for_a_turn(struct cgperf_cpu *cpu, const struct cgperf_demand *demand, bool waiting)
{
	if (cgperf_queue_note(&cpu->turn.queue, demand, waiting, cpu->turn.number) &&
	    (s64)(cpu->slice.began - cpu->turn.leader_done_at) > 0) {
		cgperf_turn_set_pace(&cpu->turn, CGPERF_STOPPED);
		cpu->turn.left = 0;
	}
}

static noinline const struct cgperf_plan *make_plan(struct cgperf_cpu *cpu,
						    struct cgperf_plan_cache *cache)
{
	struct cgperf_view view = cgperf_present_view(cpu);
	struct cgperf_table *table = cpu->slice.table;
	DECLARE_EVENT_SET(wanted);
	DECLARE_EVENT_SET(set);
	unsigned int id;
	bool partial, shared;

	cgperf_demand_events(cache->demand, &view, wanted);
	bitmap_and(set, wanted, cpu->installed, CGPERF_MAX_EVENTS);
	if (cgperf_is_swapping(cpu))
		swap_in(cpu, &view, cache->demand, set);
	for_each_set_bit(id, set, CGPERF_MAX_EVENTS)
		if (!cgperf_catch_up(cpu, cpu->counters[id]))
			__clear_bit(id, set);

	partial = !bitmap_equal(set, wanted, CGPERF_MAX_EVENTS);
	if (!cgperf_is_swapping(cpu) && bitmap_intersects(wanted, cpu->hardware, CGPERF_MAX_EVENTS))
		ask_for_a_turn(cpu, cache->demand, partial);

	/* Where plans change with time, a switch to another demand must not look like no change. */
	shared = !partial && !cgperf_is_crowded(cpu) && !cpu->cost.rationed;
	cache->plan = cgperf_plan_get(table, shared ? NULL : cache, set, partial, cpu->counters);
	if (cache->plan == table->spare_plan)
		table->spare_plan_user = cache;
	cache->generation = cpu->place.generation;
	cache->turn = cpu->turn.number;
	return cache->plan;
}

/* The plan for @cache, with each of its counters on and freshly read. */
const struct cgperf_plan *cgperf_plan_load(struct cgperf_cpu *cpu, struct cgperf_plan_cache *cache)
{
	const struct cgperf_plan *plan = cgperf_plan_cached(cpu, cache);

	if (plan && catch_up_plan(cpu, plan))
		return plan;
	if (plan && cgperf_is_swapping(cpu) && cgperf_swap_to(cpu, plan->set) &&
	    catch_up_plan(cpu, plan))
		return plan;
	return make_plan(cpu, cache);
}
