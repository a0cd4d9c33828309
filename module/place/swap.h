/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_SWAP_H
#define CGPERF_SWAP_H

#include "place/held.h"

/* The driver may move an event of the pool to any general counter, at any time. */
static __always_inline bool cgperf_may_join_pool(const struct cgperf_counter *counter)
{
	return counter->repoint_class && counter->fits_everywhere;
}

static __always_inline bool cgperf_can_repoint(const struct cgperf_counter *from,
					       const struct cgperf_counter *to)
{
	return from->in_pool && from->repoint_class == to->repoint_class;
}

/*
 * Give the register of @from, which is in the pool, to @to, which is off and of the same
 * class, and return
 * the last value of @from. @mask is from cgperf_selector_mask().
 *
 * One read ends the old count and begins the new, so on x86 what happens between the read
 * and the write goes to the wrong one of them. It is the quieter event that is selected
 * meanwhile. So cycles can lose a few, but can never be taken for cache misses.
 */
static __always_inline u64 cgperf_repoint(struct cgperf_cpu *cpu, struct cgperf_counter *from,
					  struct cgperf_counter *to, u64 mask)
{
	struct perf_event *event = from->event;
	unsigned long stopped = cgperf_select_begin(event);
	u64 value;

	if (IS_ENABLED(CONFIG_X86) && to->counts_per_read < from->counts_per_read) {
		cgperf_select(event, to->selector, mask);
		value = cgperf_counter_read(from);
	} else {
		value = cgperf_counter_read(from);
		cgperf_select(event, to->selector, mask);
	}
	cgperf_select_end(stopped);

	from->event = to->event;
	to->event = event;
	to->in_pool = true;
	to->place = from->place;
	cpu->place.held[to->place] = to;
	cgperf_counter_pause(from);
	cgperf_counter_resume(to, value, cpu->slice.number);
	return value;
}

extern const struct cgperf_pmu_ops cgperf_swap_ops;
bool cgperf_swap_to(void *cpu, const unsigned long *set);
bool cgperf_can_point(const struct perf_event *event);
void cgperf_point(struct perf_event *event, u64 selector);
void cgperf_try_repoint(struct cgperf_cpu *cpu, void *unused);

#endif /* CGPERF_SWAP_H */
