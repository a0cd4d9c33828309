/* SPDX-License-Identifier: GPL-2.0 */
/*
 * To read a counter takes its own cache line, and three of its perf event's. So while switches
 * keep the plan, they read its *meters* instead: a row of where each count is and what it last
 * was. A hardware counter's meter follows the bare register.
 *
 * Meanwhile the counters' own last values are out of date. It all runs on the CPU concerned, with
 * interrupts off.
 */
#ifndef CGPERF_METERS_H
#define CGPERF_METERS_H

#include "cpu/cpu.h"

/*
 * At an overflow the driver reloads a register, which moves it by 2^31 or more. No event happens
 * that often in a short slice, so a reload there cannot pass for a gain.
 */
#define CGPERF_METER_LONGEST_NS	(4 * NSEC_PER_MSEC)
#define CGPERF_METER_MOST_GAIN	BIT(30)

void cgperf_meters_renew(struct cgperf_meters *meters, struct cgperf_slot *slot);

/* Charge @slot, which has the plan in force, for a slice of @length ns. */
static __always_inline void cgperf_meters_charge(struct cgperf_meters *meters, struct cgperf_slot *slot,
						 u64 length)
{
	unsigned long i, nr = meters->nr, nr_registers = meters->nr_registers;

	if (unlikely(length >= meters->longest))
		return cgperf_meters_renew(meters, slot);

	for (i = 0; i < nr_registers; i++) {
		struct cgperf_meter *meter = &meters->all[i];
		u64 value = cgperf_register_raw(meter->reg), gain = value - meter->last;

		if (unlikely(gain >= CGPERF_METER_MOST_GAIN))
			return cgperf_meters_renew(meters, slot);
		slot->counts[i] += gain;
		meter->last = value;
	}
	for (; i < nr; i++) {
		struct cgperf_meter *meter = &meters->all[i];
		u64 value = READ_ONCE(*meter->source);

		slot->counts[i] += value - meter->last;
		meter->last = value;
	}
}

/* Bring the last values of @plan's counters up to date. It is in force, and may now change. */
static __always_inline void cgperf_meters_stop(struct cgperf_meters *meters,
					       const struct cgperf_plan *plan)
{
	if (!meters->longest)
		return;
	meters->longest = 0;
	for (unsigned long i = meters->nr; i--;)
		plan->counters[i]->last = meters->all[i].last + plan->counters[i]->above_meter;
}

#endif /* CGPERF_METERS_H */
