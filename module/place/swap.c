// SPDX-License-Identifier: GPL-2.0
/*
 * Moving counters at the switch. The CPU holds a pool of general counters, as ordinary events
 * of the perf core, and re-points them to whatever the next cgroup wants. The core and the
 * PMU's other users notice nothing. It all runs on that CPU, with interrupts off.
 */
#include <linux/sched/clock.h>

#include "place/swap.h"

/* Re-point to @counter a register of the pool that @set does not need. */
static bool take_over(struct cgperf_cpu *cpu, struct cgperf_counter *counter,
		      const unsigned long *set)
{
	for (unsigned int i = 0; i < cpu->place.nr_held && cgperf_may_join_pool(counter); i++) {
		struct cgperf_counter *spare = cpu->place.held[i];

		if (!cgperf_can_repoint(spare, counter) || test_bit(spare->id, set))
			continue;
		cgperf_repoint(cpu, spare, counter, cgperf_selector_mask());
		cpu->cost.repoints++;
		if (!counter->checked) {
			cgperf_counter_check(counter);
			cgperf_counter_resume(counter, cgperf_counter_read(counter),
					      cpu->slice.number);
		}
		return true;
	}
	return false;
}

/* Have all of @set on. What is re-pointed before a failure was not needed anyway. */
bool cgperf_swap_to(void *arg, const unsigned long *set)
{
	struct cgperf_cpu *cpu = arg;
	unsigned int id;

	lockdep_assert_irqs_disabled();

	for_each_set_bit(id, set, CGPERF_MAX_EVENTS)
		if (!test_bit(id, cpu->installed) ||
		    !(cpu->counters[id]->on || take_over(cpu, cpu->counters[id], set)))
			return false;
	return true;
}

/* A counter of the pool is never in the way. */
static bool keep_all(void *cpu, const unsigned long *set)
{
	return false;
}

const struct cgperf_pmu_ops cgperf_swap_ops = {
	.put_on = cgperf_swap_to,
	.keep_only = keep_all,
};

/* Whether @event is on a general counter, and we know which. Else we would rewrite another's. */
bool cgperf_can_point(const struct perf_event *event)
{
	return !cgperf_on_fixed_counter(event) && cgperf_selector_agrees(event);
}

void cgperf_point(struct perf_event *event, u64 selector)
{
	unsigned long stopped = cgperf_select_begin(event);

	cgperf_select(event, selector, cgperf_selector_mask());
	cgperf_select_end(stopped);
}

/* The quickest of a few tries, in ns, or 0 if the register does not take what is written. */
static u32 time_repoint(struct cgperf_counter *counter)
{
	const u64 selectors[] = { cgperf_placeholder(counter->selector), counter->selector };
	bool agrees = true;
	u64 least = U32_MAX;

	for (unsigned int i = 0; i < 2 * ARRAY_SIZE(selectors); i++) {
		u64 began = local_clock();

		cgperf_point(counter->event, selectors[i % ARRAY_SIZE(selectors)]);
		least = min(least, local_clock() - began);
		agrees &= cgperf_selector_agrees(counter->event);
	}
	return agrees ? max_t(u32, least, 1) : 0;
}

/* Between slices: re-point some held counter and back, to verify and time that. */
void cgperf_try_repoint(struct cgperf_cpu *cpu, void *unused)
{
	for (unsigned int i = 0; i < cpu->place.nr_held; i++) {
		struct cgperf_counter *counter = cpu->place.held[i];

		/* A hypervisor takes no time over a selector that has not changed. */
		if (!counter->repoint_class || !cgperf_can_point(counter->event) ||
		    counter->selector == cgperf_placeholder(counter->selector))
			continue;
		cpu->cost.repoint_ns = time_repoint(counter);
		cgperf_counter_resume(counter, cgperf_counter_read(counter), cpu->slice.number);
		return;
	}
}
