// SPDX-License-Identifier: GPL-2.0
/*
 * Making the pool of general counters that place/swap.c re-points at the switch. An event on
 * a fixed counter can stay there, beside the pool. Under the CPU's pmu_lock.
 */
#include "base/params.h"
#include "count/cost.h"
#include "count/slice.h"
#include "place/swap.h"
#include "provide/pool.h"

/* Whether each counter can take any other's place, but for those that are on @fixed counters. */
static bool are_alike(const struct cgperf_cpu *cpu, const unsigned long *fixed)
{
	unsigned int id, class = 0;

	for_each_set_bit(id, cpu->hardware, CGPERF_MAX_EVENTS) {
		const struct cgperf_counter *counter = cpu->counters[id];

		if (test_bit(id, fixed) && !cgperf_may_join_pool(counter))
			continue;
		if (!counter->repoint_class || (class && counter->repoint_class != class))
			return false;
		class = counter->repoint_class;
	}
	return class;
}

/* Whether a re-point has been seen to work on this CPU, and to be worth its cost. */
static bool can_repoint(struct cgperf_cpu *cpu, enum cgperf_swap swap)
{
	cgperf_slice_call(cpu, cgperf_move_sync, NULL);
	if (!cpu->cost.repoint_ns)
		cgperf_slice_call(cpu, cgperf_try_repoint, NULL);
	if (swap == CGPERF_SWAP_AUTO &&
	    (cgperf_reads_trap(cpu) || cpu->cost.repoint_ns >= CGPERF_TRAPPED_REPOINT_NS))
		return false;
	return cpu->cost.repoint_ns;
}

/* Whether the driver puts @selector on a general counter in each of the disabled @lenders. */
static bool all_fit(const struct cgperf_cpu *cpu, const unsigned long *lenders, u64 selector)
{
	struct cgperf_sight sight;
	unsigned int id;

	for_each_set_bit(id, lenders, CGPERF_MAX_EVENTS) {
		*cgperf_selector(cpu->counters[id]->event) = selector;
		perf_event_enable(cpu->counters[id]->event);
	}
	cgperf_look(cpu, &sight);
	for_each_set_bit(id, lenders, CGPERF_MAX_EVENTS)
		perf_event_disable(cpu->counters[id]->event);
	return bitmap_equal(sight.active, lenders, CGPERF_MAX_EVENTS) &&
	       bitmap_empty(sight.fixed, CGPERF_MAX_EVENTS);
}

/*
 * Intel's general counters do not all have every event, and its driver's tables are private.
 * So fill them all with each event in doubt. That also fails if another user holds one.
 */
static bool all_fit_everywhere(struct cgperf_move *move, const unsigned long *fixed)
{
	DECLARE_EVENT_SET(doubtful) = {};
	DECLARE_EVENT_SET(lenders) = {};
	struct cgperf_cpu *cpu = move->cpu;
	unsigned int id, lacking;
	bool fit = true;

	for_each_set_bit(id, cpu->hardware, CGPERF_MAX_EVENTS)
		if (!cpu->counters[id]->fits_everywhere && !test_bit(id, fixed))
			__set_bit(id, doubtful);
	if (bitmap_empty(doubtful, CGPERF_MAX_EVENTS))
		return true;

	lacking = cgperf_general_counters();
	for_each_set_bit(id, cpu->hardware, CGPERF_MAX_EVENTS) {
		if (lacking && cpu->counters[id]->repoint_class) {
			__set_bit(id, lenders);
			lacking--;
		}
	}
	if (lacking)
		return false;

	cgperf_move_take_off(cpu, cpu->hardware);
	for_each_set_bit(id, doubtful, CGPERF_MAX_EVENTS) {
		fit = fit && all_fit(cpu, lenders, cpu->counters[id]->selector);
		cpu->counters[id]->fits_everywhere = fit;
	}
	cgperf_move_fill(move, 1);
	return fit;
}

/* The most hardware counters that any one cgroup wants. */
static unsigned int most_wanted(const struct cgperf_cpu *cpu, const struct cgperf_view *view)
{
	const struct cgperf_demand *demand;
	DECLARE_EVENT_SET(events);
	unsigned int most = 0;

	cgperf_for_each_demand(demand, view->tree) {
		cgperf_demand_events(demand, view, events);
		bitmap_and(events, events, cpu->hardware, CGPERF_MAX_EVENTS);
		most = max_t(unsigned int, most, bitmap_weight(events, CGPERF_MAX_EVENTS));
		cond_resched();
	}
	return most;
}

static unsigned int pool_size(const struct cgperf_sight *sight)
{
	return bitmap_weight(sight->active, CGPERF_MAX_EVENTS) -
	       bitmap_weight(sight->fixed, CGPERF_MAX_EVENTS);
}

/*
 * An event that has a fixed counter joins the pool as a placeholder, or the driver might take
 * its register there. It keeps that counter only if some cgroup needs more than the pool,
 * since a switch has to read it once more.
 */
static void replace_by_placeholders(struct cgperf_move *move)
{
	struct cgperf_cpu *cpu = move->cpu;
	DECLARE_EVENT_SET(leaving) = {};
	struct cgperf_sight sight;
	bool needs_fixed;
	unsigned int id;

	cgperf_look(cpu, &sight);
	needs_fixed = most_wanted(cpu, &move->view) > pool_size(&sight);
	for_each_set_bit(id, sight.active, CGPERF_MAX_EVENTS)
		if (cpu->counters[id]->fixed_counter && cgperf_may_join_pool(cpu->counters[id]) &&
		    !(needs_fixed && test_bit(id, sight.fixed)))
			__set_bit(id, leaving);
	if (bitmap_empty(leaving, CGPERF_MAX_EVENTS))
		return;

	cgperf_move_take_off(cpu, leaving);
	move->placeholders = true;
	cgperf_move_fill(move, 1);
}

static bool serves_every_group(const struct cgperf_move *move)
{
	const struct cgperf_demand *demand;
	struct cgperf_sight sight;

	cgperf_look(move->cpu, &sight);
	cgperf_for_each_demand(demand, move->view.tree) {
		for (unsigned int i = 0; i < demand->nr; i++) {
			const struct cgperf_group_attr *attr = demand->groups[i];
			unsigned int needed = attr->nr_hardware;

			for (unsigned int m = 0; m < attr->nr_members; m++)
				needed -= test_bit(attr->members[m].id, sight.fixed);
			if (needed > pool_size(&sight) && cgperf_in_view(&move->view, attr))
				return false;
		}
		cond_resched();
	}
	return true;
}

/* The PMU has been filled. Returns whether re-pointing alone can then give each group a turn. */
bool cgperf_pool_make(struct cgperf_move *move)
{
	enum cgperf_swap swap = READ_ONCE(cgperf_params.swap);
	struct cgperf_sight sight;

	cgperf_look(move->cpu, &sight);
	if (swap == CGPERF_SWAP_OFF || !are_alike(move->cpu, sight.fixed) ||
	    !can_repoint(move->cpu, swap) || !all_fit_everywhere(move, sight.fixed))
		return false;
	replace_by_placeholders(move);
	return serves_every_group(move);
}

/* Between slices, once the move has finished: say which of the held counters are the pool. */
void cgperf_pool_open(struct cgperf_cpu *cpu)
{
	for (unsigned int i = 0; i < cpu->place.nr_held; i++) {
		struct cgperf_counter *counter = cpu->place.held[i];

		counter->in_pool = (counter->in_pool || !counter->fixed_counter) &&
				   cgperf_may_join_pool(counter) && cgperf_can_point(counter->event);
	}
	cgperf_lower_capacity(&cpu->place);
}
