/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_COUNTER_H
#define CGPERF_COUNTER_H

#include "pmu/event.h"
#include "pmu/read.h"

/* One event on one CPU. Its values are that CPU's to change, with interrupts off. */
struct cgperf_counter {
	u64 last;			/* its value when last read */
	struct perf_event *event;	/* NULL if the switch keeps the count */
	const u64 *source;		/* where the count is, if it needs no reading */
	u64 fast_mask;			/* its register's bits; 0 unless it is read from there */
	u16 id;
	bool may_be_fast;		/* its register has yet to be checked */
	bool hardware;
	bool swappable;

	u64 skipped;			/* what it counted while not known to be on */
	u64 advance;			/* what it counted while on, up to the last flip */
	u64 reported;			/* the part of @advance that the drain has seen */
	struct list_head link;		/* before it is installed, and after */
};

/* The counter must be on: a driver would read whoever has its register now. */
static __always_inline u64 cgperf_counter_read(const struct cgperf_counter *counter)
{
	if (likely(counter->fast_mask))
		return cgperf_register_read(counter->event, counter->fast_mask);
	if (counter->source)
		return READ_ONCE(*counter->source);
	return cgperf_driver_read(counter->event);
}

/* Whether the core has the event on the PMU. It takes off a pinned one that stops fitting. */
static inline bool cgperf_counter_active(const struct cgperf_counter *counter)
{
	return READ_ONCE(counter->event->state) == PERF_EVENT_STATE_ACTIVE;
}

/* The counter has come on, and stands at @value. */
static inline void cgperf_counter_resume(struct cgperf_counter *counter, u64 value)
{
	counter->skipped += value - counter->last;
	counter->last = value;
}

struct cgperf_counter *cgperf_counter_create(const struct cgperf_event *event, unsigned int cpu);
void cgperf_counter_check_fast(struct cgperf_counter *counter);
void cgperf_counters_release(struct list_head *counters);

#endif /* CGPERF_COUNTER_H */
