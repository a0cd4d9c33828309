// SPDX-License-Identifier: GPL-2.0
/* Making and releasing counters, and checking that a register can be trusted. */
#include <linux/slab.h>

#include "base/locks.h"
#include "base/params.h"
#include "pmu/counter.h"

/*
 * A hardware counter starts off; any other is counting on return. If the switch keeps
 * the count itself, the caller sets the counter's source.
 */
struct cgperf_counter *cgperf_counter_create(const struct cgperf_event *event, unsigned int cpu)
{
	struct cgperf_counter *counter = kzalloc_node(sizeof(*counter), GFP_KERNEL,
						      cpu_to_node(cpu));
	struct perf_event *perf = NULL;

	if (!counter)
		return ERR_PTR(-ENOMEM);

	if (cgperf_event_needs_perf(event)) {
		perf = cgperf_event_open(event, cpu);
		if (IS_ERR(perf)) {
			kfree(counter);
			return ERR_CAST(perf);
		}
	}

	counter->event = perf;
	BUILD_BUG_ON(sizeof(perf->count) != sizeof(u64));
	if (event->source == CGPERF_SOURCE_SOFTWARE)
		counter->source = (const u64 *)&perf->count;
	counter->id = event->id;
	counter->hardware = event->source == CGPERF_SOURCE_HARDWARE;
	counter->swappable = event->swappable;
	if (counter->hardware)
		counter->may_be_fast = READ_ONCE(cgperf_params.fast_read) &&
				       cgperf_is_core_pmu(perf->pmu);
	else if (perf)
		perf_event_enable(perf);
	return counter;
}

/*
 * The first time that a counter is on: use its register from now on if the
 * driver's value lies between two of ours, and those are close together.
 */
void cgperf_counter_check_fast(struct cgperf_counter *counter)
{
	u64 mask, before, driver, after;

	lockdep_assert_irqs_disabled();

	if (!counter->may_be_fast)
		return;
	counter->may_be_fast = false;

	mask = cgperf_register_mask(counter->event);
	if (!mask)
		return;
	before = cgperf_register_read(counter->event, mask);
	driver = cgperf_driver_read(counter->event);
	after = cgperf_register_read(counter->event, mask);
	if (before <= driver && driver <= after && after - before < BIT(28))
		counter->fast_mask = mask;
}

void cgperf_counters_release(struct list_head *counters)
{
	struct cgperf_counter *counter, *next;

	cgperf_assert_may_open_events();

	list_for_each_entry_safe(counter, next, counters, link) {
		list_del(&counter->link);
		if (counter->event)
			perf_event_release_kernel(counter->event);
		kfree(counter);
	}
}
