// SPDX-License-Identifier: GPL-2.0
/*
 * How a CPU's hardware counters move. While they all fit, they never do. Otherwise the CPU
 * is crowded, and they move at the switch (place/swap.c) if all may, or else by timer.
 */
#include "base/params.h"
#include "count/slice.h"
#include "place/neighbours.h"
#include "place/swap.h"
#include "provide/mode.h"
#include "provide/multiplex.h"

static void start_afresh(struct cgperf_cpu *cpu, void *unused)
{
	unsigned int limit = READ_ONCE(cgperf_params.max_counters);

	if (cgperf_is_swapping(cpu))
		cgperf_swap_end(cpu);
	cpu->place.mode = CGPERF_WAY_FIXED;
	cpu->turn.fixed_refused = 0;
	cpu->place.capacity = (struct cgperf_capacity){
		.limit = min_not_zero(limit, (unsigned int)CGPERF_MAX_COUNTERS),
	};
	cpu->place.had_watchdog = cpu->place.watchdog_reserve &&
				  cgperf_watchdog_is_on(cpu->place.watchdog_reserve);
}

static void become_crowded(struct cgperf_cpu *cpu, void *pmu)
{
	cpu->place.mode = pmu ? CGPERF_WAY_SWITCH : CGPERF_WAY_TIMER;
}

/* The PMU of the CPU's hardware counters, if there is only one and all may be swapped. */
static struct pmu *swappable_pmu(const struct cgperf_cpu *cpu)
{
	struct pmu *pmu = NULL;
	unsigned int id;

	for_each_set_bit(id, cpu->hardware, CGPERF_MAX_EVENTS) {
		const struct cgperf_counter *counter = cpu->counters[id];

		if (!counter->swappable || (pmu && counter->event->pmu != pmu))
			return NULL;
		pmu = counter->event->pmu;
	}
	return pmu;
}

/* Have the core put on as many as it can. Returns whether that is all of them. */
static bool fill_pmu(struct cgperf_cpu *cpu)
{
	bool all = true;
	unsigned int id;

	if (cpu->place.nr_held > cpu->place.capacity.limit)
		cgperf_multiplex_take_off(cpu, cpu->hardware);
	for_each_set_bit(id, cpu->hardware, CGPERF_MAX_EVENTS) {
		DECLARE_EVENT_SET(one) = {};

		__set_bit(id, one);
		all &= cgperf_multiplex_ops.put_on(cpu, one);
	}
	cgperf_slice_call(cpu, cgperf_multiplex_finish, NULL);
	return all;
}

/* The set of hardware counters has changed. Find out, by trying, whether it fits. */
void cgperf_mode_choose(struct cgperf_cpu *cpu)
{
	unsigned int id;

	lockdep_assert_held(&cpu->pmu_lock);

	cgperf_slice_call(cpu, start_afresh, NULL);
	if (fill_pmu(cpu)) {
		pr_debug("CPU %u: all %u hardware events fit\n", cpu->id, cpu->place.capacity.most);
		return;
	}

	/* From now on, a counter is held only for a cgroup that has asked for it. */
	cgperf_multiplex_take_off(cpu, cpu->hardware);
	cpu->place.pmu = swappable_pmu(cpu);
	for_each_set_bit(id, cpu->hardware, CGPERF_MAX_EVENTS) {
		struct cgperf_counter *counter = cpu->counters[id];

		if (cpu->place.pmu && counter->unverified_class && !counter->repoint_class)
			cgperf_slice_call(cpu, cgperf_swap_verify_class, counter);
		if (cpu->place.pmu && !counter->repoint_class)
			pr_debug("CPU %u: no counter can be re-pointed to event %u:%#llx\n",
				 cpu->id, counter->trial_event->attr.type,
				 counter->trial_event->attr.config);
	}
	cgperf_slice_call(cpu, become_crowded, cpu->place.pmu);
	pr_debug("CPU %u: %u of %u hardware events fit; they move %s\n", cpu->id,
		 cpu->place.capacity.most, bitmap_weight(cpu->hardware, CGPERF_MAX_EVENTS),
		 cgperf_is_swapping(cpu) ? "at the switch" : "by timer");
}
