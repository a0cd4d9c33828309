// SPDX-License-Identifier: GPL-2.0
/*
 * Choosing how a CPU's hardware counters move. Counters that all fit are the
 * timer's way with nothing to do, unless another user takes one away.
 */
#include "base/params.h"
#include "cpu/timer.h"
#include "cpu/slice.h"
#include "cpu/way.h"

/* Others give counters back unannounced, so every so many turns, try for more. */
#define HOPEFUL_TURNS	16

/* On the CPU: start a fit from what is on now. */
void cgperf_way_begin_fit(struct cgperf_cpu *cpu, struct cgperf_fit *fit)
{
	*fit = (struct cgperf_fit){
		.ops = cpu->swapping ? &cgperf_swap_ops : &cgperf_multiplex_ops,
		.pmu = cpu,
		.capacity = cpu->turns.turn % HOPEFUL_TURNS ? cpu->capacity : cpu->max_counters,
	};
	bitmap_and(fit->on, cpu->on, cpu->hardware, CGPERF_MAX_EVENTS);
}

/* On the CPU, after counters have come on. */
void cgperf_way_note_capacity(struct cgperf_cpu *cpu)
{
	cpu->capacity = max_t(unsigned int, cpu->capacity,
			  bitmap_weight_and(cpu->on, cpu->hardware, CGPERF_MAX_EVENTS));
}

/* At a switch: the cgroup of @merge is about to run, and its groups have @wanted events. */
void cgperf_way_request(struct cgperf_cpu *cpu, const struct cgperf_merge *merge,
			const unsigned long *wanted)
{
	bool lacking = !bitmap_subset(wanted, cpu->on, CGPERF_MAX_EVENTS);
	struct cgperf_fit fit;

	if (!bitmap_intersects(wanted, cpu->hardware, CGPERF_MAX_EVENTS))
		return;

	if (!cpu->swapping) {
		if (cgperf_turns_note(&cpu->turns, merge->anchor, lacking))
			cgperf_timer_hurry(cpu);
	} else if (lacking) {
		cgperf_way_begin_fit(cpu, &fit);
		cgperf_fit_pinned(&fit, merge);
		cgperf_fit_flexible(&fit, merge, cpu->turns.turn);
		cgperf_fit_finish(&fit);
		cgperf_way_note_capacity(cpu);
	}
}

static void stop_swapping(struct cgperf_cpu *cpu, void *max_counters)
{
	if (cpu->swapping)
		cgperf_swap_ops.remove(cpu, cpu->hardware);
	cpu->swapping = false;
	cpu->max_counters = *(unsigned int *)max_counters;
	cpu->capacity = 0;
}

static void start_swapping(struct cgperf_cpu *cpu, void *pmu)
{
	cpu->pmu = pmu;
	cpu->swapping = true;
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

/* Have the core put on as many as it can, up to @max_counters. Those that are on come first. */
static void fill_pmu(struct cgperf_cpu *cpu, unsigned int max_counters)
{
	unsigned int id, nr = 0;

	for_each_set_bit(id, cpu->hardware, CGPERF_MAX_EVENTS)
		if (cgperf_counter_active(cpu->counters[id]) && ++nr > max_counters)
			perf_event_disable(cpu->counters[id]->event);

	for_each_set_bit(id, cpu->hardware, CGPERF_MAX_EVENTS) {
		if (nr >= max_counters || cgperf_counter_active(cpu->counters[id]))
			continue;
		perf_event_enable(cpu->counters[id]->event);
		nr += cgperf_counter_active(cpu->counters[id]);
	}
}

/* The set of hardware counters has changed. Find out, by trying, whether it fits. */
void cgperf_way_choose(struct cgperf_cpu *cpu)
{
	unsigned int max_counters = min_not_zero(READ_ONCE(cgperf_params.max_counters),
					   (unsigned int)CGPERF_MAX_COUNTERS);
	struct pmu *pmu = swappable_pmu(cpu);

	lockdep_assert_held(&cpu->pmu_lock);

	cgperf_slice_call(cpu, stop_swapping, &max_counters);
	fill_pmu(cpu, max_counters);
	cgperf_slice_call(cpu, cgperf_multiplex_sync, NULL);

	if (pmu && cpu->capacity < bitmap_weight(cpu->hardware, CGPERF_MAX_EVENTS)) {
		cgperf_multiplex_ops.remove(cpu, cpu->hardware);
		cgperf_slice_call(cpu, start_swapping, pmu);
	}
}
