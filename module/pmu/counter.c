// SPDX-License-Identifier: GPL-2.0
/* Counters are made and released here, and their registers checked against the driver. */
#include <linux/slab.h>

#include "base/locks.h"
#include "base/params.h"
#include "pmu/counter.h"

static void release(struct cgperf_counter *counter)
{
	if (!IS_ERR_OR_NULL(counter->event))
		perf_event_release_kernel(counter->event);
	kfree(counter);
}

static bool counts_all_cycles(const struct cgperf_event_key *key)
{
	return key->type == PERF_TYPE_HARDWARE &&
	       (key->config & PERF_HW_EVENT_MASK) == PERF_COUNT_HW_CPU_CYCLES &&
	       !(key->exclude & (CGPERF_EXCLUDE_USER | CGPERF_EXCLUDE_KERNEL | CGPERF_EXCLUDE_HOST));
}

static int open_hardware(struct cgperf_counter *counter, const struct cgperf_event *event,
			 unsigned int cpu)
{
	struct perf_event *perf = cgperf_event_open(&event->key, cpu);

	counter->event = perf;
	if (IS_ERR(perf))
		return PTR_ERR(perf);

	counter->hardware = true;
	counter->never_stands_still = counts_all_cycles(&event->key);
	if (!cgperf_is_core_pmu(perf->pmu))
		return 0;
	counter->fixed_counter = cgperf_fixed_counter(perf);
	counter->may_be_fast = READ_ONCE(cgperf_params.fast_read);
	if (counter->may_be_fast) {
		counter->repoint_class = cgperf_repoint_class(perf);
		counter->fits_everywhere = cgperf_fits_everywhere(perf);
		counter->selector = *cgperf_selector(perf);
	}
	return 0;
}

static int open_always_on(struct cgperf_counter *counter, const struct cgperf_event *event,
			  unsigned int cpu)
{
	BUILD_BUG_ON(sizeof(counter->event->count) != sizeof(u64));

	counter->event = cgperf_event_open(&event->key, cpu);
	if (IS_ERR(counter->event))
		return PTR_ERR(counter->event);
	if (event->source == CGPERF_SOURCE_SOFTWARE)
		counter->source = (const u64 *)&counter->event->count;
	perf_event_enable(counter->event);
	return 0;
}

/*
 * A hardware counter starts off; any other is counting on return. If the switch keeps
 * the count itself, the caller sets the counter's source.
 */
struct cgperf_counter *cgperf_counter_create(const struct cgperf_event *event, unsigned int cpu)
{
	struct cgperf_counter *counter = kzalloc_node(sizeof(*counter), GFP_KERNEL,
						      cpu_to_node(cpu));
	int err = 0;

	if (!counter)
		return ERR_PTR(-ENOMEM);
	counter->id = event->id;
	if (event->source == CGPERF_SOURCE_HARDWARE)
		err = open_hardware(counter, event, cpu);
	else if (cgperf_event_needs_perf(event))
		err = open_always_on(counter, event, cpu);
	if (!err)
		return counter;
	release(counter);
	return ERR_PTR(err);
}

/* Whether the driver's value lies between two of ours, and those are close together. */
static bool register_agrees(struct perf_event *event, u64 mask)
{
	u64 raw, before = cgperf_register_read(event, mask, &raw);
	u64 driver = cgperf_driver_read(event);
	u64 after = cgperf_register_read(event, mask, &raw);

	return before <= driver && driver <= after && after - before < BIT(28);
}

/* A hardware counter has come on. The first time, try its register, and measure a read. */
void cgperf_counter_check(struct cgperf_counter *counter)
{
	u64 mask, before;

	lockdep_assert_irqs_disabled();

	if (counter->checked)
		return;
	counter->checked = true;

	mask = counter->may_be_fast ? cgperf_register_mask(counter->event) : 0;
	if (mask && register_agrees(counter->event, mask))
		counter->fast_mask = mask;

	before = cgperf_counter_read(counter);
	counter->counts_per_read = min_t(u64, cgperf_counter_read(counter) - before, U32_MAX);
}

void cgperf_counters_release(struct list_head *counters)
{
	struct cgperf_counter *counter, *next;

	cgperf_assert_may_open_events();

	list_for_each_entry_safe(counter, next, counters, link) {
		list_del(&counter->link);
		release(counter);
	}
}
