// SPDX-License-Identifier: GPL-2.0
#include "count/meters.h"

/* Charge @slot by reading the counters themselves. If each can have a meter, start those. */
void cgperf_meters_renew(struct cgperf_meters *meters, struct cgperf_slot *slot)
{
	const struct cgperf_plan *plan = slot->plan;
	unsigned long nr = plan->nr;
	bool usable = true;

	cgperf_meters_stop(meters, plan);
	for (unsigned long i = 0; i < nr; i++) {
		struct cgperf_counter *counter = plan->counters[i];
		struct cgperf_meter *meter = &meters->all[i];
		u64 value, raw;

		if (counter->fast_mask) {
			value = cgperf_register_read(counter->event, counter->fast_mask, &raw);
			meter->reg = cgperf_register_of(counter->event);
			usable &= cgperf_register_suffices(counter->event);
		} else {
			value = cgperf_counter_read(counter);
			raw = value;
			meter->source = counter->source;
			usable &= !!counter->source;
		}
		meter->last = raw;
		counter->above_meter = value - raw;
		cgperf_counter_charge(counter, value, &slot->counts[i]);
	}
	meters->nr = nr;
	meters->nr_registers = plan->nr_hardware;
	meters->longest = usable ? CGPERF_METER_LONGEST_NS : 0;
}
