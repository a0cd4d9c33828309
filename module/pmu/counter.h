/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_COUNTER_H
#define CGPERF_COUNTER_H

#include "pmu/event.h"
#include "pmu/registers.h"

/* One event on one CPU. Only that CPU changes its values, with interrupts off. */
struct cgperf_counter {
	u64 last;			/* its value when last read; but see count/meters.h */
	/* NULL if the switch keeps the count. Re-pointing trades it for another counter's. */
	struct perf_event *event;
	u64 fast_mask;			/* its register's bits; 0 unless it is read from there */
	const u64 *source;		/* where the count is, if it needs no reading */
	u64 read_in;			/* the slice at whose start @last was read; 0 if off */
	u64 skipped;			/* what it counted while not known to be on */
	u64 above_meter;		/* its value less its meter's, while it has one */
	u16 id;
	bool on;

	/* For hardware counters. */
	bool hardware;
	u8 place;			/* among those that its CPU holds */
	bool in_pool;			/* it is on a register that may be re-pointed */
	u8 fixed_counter;		/* see cgperf_fixed_counter() */
	u32 counts_per_read;		/* between two reads in a row */
	u64 selector;
	u8 repoint_class;		/* see cgperf_repoint_class() */
	bool fits_everywhere;		/* every general counter is known to have the event */
	bool is_placeholder;		/* it was enabled as one, and is not held yet */
	bool never_stands_still;	/* cycles, in user and kernel mode */
	bool may_be_fast;
	bool checked;			/* by cgperf_counter_check() */

	u64 advance;			/* what it counted while on, up to the last flip */
	u64 reported;			/* the part of @advance that the drain has seen */
	struct list_head link;		/* before it is installed, and after */
};

/* The counter must be on: a driver would read whoever has its register now. */
static __always_inline u64 cgperf_counter_read(const struct cgperf_counter *counter)
{
	u64 raw;

	if (likely(counter->fast_mask))
		return cgperf_register_read(counter->event, counter->fast_mask, &raw);
	if (counter->source)
		return READ_ONCE(*counter->source);
	return cgperf_driver_read(counter->event);
}

/* Whether the perf core has @event on the PMU. */
static inline bool cgperf_is_active(const struct perf_event *event)
{
	return READ_ONCE(event->state) == PERF_EVENT_STATE_ACTIVE;
}

/* The counter has come on in @slice, and stands at @value. */
static __always_inline void cgperf_counter_resume(struct cgperf_counter *counter, u64 value,
						  u64 slice)
{
	counter->skipped += value - counter->last;
	counter->last = value;
	counter->read_in = slice;
	counter->on = true;
}

/* The counter stands at @value. Add what it has gained to @count. */
static __always_inline void cgperf_counter_charge(struct cgperf_counter *counter, u64 value, u64 *count)
{
	*count += value - counter->last;
	counter->last = value;
}

static __always_inline void cgperf_counter_pause(struct cgperf_counter *counter)
{
	counter->read_in = 0;
	counter->on = false;
}

struct cgperf_counter *cgperf_counter_create(const struct cgperf_event *event, unsigned int cpu);
void cgperf_counter_check(struct cgperf_counter *counter);
void cgperf_counters_release(struct list_head *counters);

#endif /* CGPERF_COUNTER_H */
