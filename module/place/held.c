// SPDX-License-Identifier: GPL-2.0
/* The list of the hardware counters that a CPU holds. It runs there, with interrupts off. */
#include "place/held.h"
#include "place/neighbours.h"

/*
 * The core places a PMU's pinned events oldest first, and once one does not fit, it takes
 * off all younger ones too. So a switch need watch only the youngest that we hold,
 * except while we are enabling some, which could bring just that one back.
 */
void cgperf_watch_youngest(struct cgperf_cpu *cpu)
{
	static const enum perf_event_state never_lost = PERF_EVENT_STATE_ACTIVE;
	static const enum perf_event_state always_look = PERF_EVENT_STATE_OFF;
	const struct perf_event *youngest = NULL;

	for (unsigned int i = 0; !cgperf_is_swapping(cpu) && i < cpu->place.nr_held; i++) {
		const struct perf_event *event = cpu->place.held[i]->event;

		if (cpu->place.enabling || (youngest && event->pmu != youngest->pmu)) {
			cpu->place.youngest_state = &always_look;
			return;
		}
		if (!youngest || event->group_index > youngest->group_index)
			youngest = event;
	}
	cpu->place.youngest_state = youngest ? &youngest->state : &never_lost;
}

/* @counter has been put on the PMU. */
void cgperf_hold(struct cgperf_cpu *cpu, struct cgperf_counter *counter)
{
	counter->place = cpu->place.nr_held++;
	cpu->place.held[counter->place] = counter;
	cgperf_watch_youngest(cpu);
	cgperf_counter_check(counter);
	cgperf_counter_resume(counter, cgperf_counter_read(counter), cpu->slice.number);
}

/* @counter is off, or is about to be taken off. The last in the list takes its place. */
void cgperf_let_go(struct cgperf_cpu *cpu, struct cgperf_counter *counter)
{
	struct cgperf_counter *last = cpu->place.held[--cpu->place.nr_held];

	last->place = counter->place;
	cpu->place.held[last->place] = last;
	cgperf_watch_youngest(cpu);
	cgperf_counter_pause(counter);
}

void cgperf_let_go_of(struct cgperf_cpu *cpu, void *set)
{
	for (unsigned int i = cpu->place.nr_held; i--;)
		if (test_bit(cpu->place.held[i]->id, set))
			cgperf_let_go(cpu, cpu->place.held[i]);
}

/* Whether a counter is on, and the perf core has not taken it off behind our back. */
bool cgperf_still_on(struct cgperf_cpu *cpu, struct cgperf_counter *counter)
{
	if (!counter->on || !counter->hardware || cgperf_is_swapping(cpu) ||
	    cgperf_is_active(counter->event))
		return counter->on;
	cgperf_let_go(cpu, counter);
	cpu->place.generation++;
	cpu->place.nr_lost++;
	return false;
}

void cgperf_note_capacity(struct cgperf_cpu *cpu)
{
	struct cgperf_capacity *capacity = &cpu->place.capacity;
	unsigned int general = 0;

	for (unsigned int i = 0; i < cpu->place.nr_held; i++) {
		const struct cgperf_counter *counter = cpu->place.held[i];

		if (counter->fixed_counter && cgperf_on_fixed_counter(counter->event))
			capacity->fixed_counters |= counter->fixed_counter;
		else
			general++;
	}
	capacity->general = max(capacity->general, general);
	capacity->most = max(capacity->most, cpu->place.nr_held);
}

/* If the NMI watchdog has gone since we began, what must still fit beside our counters. */
struct cgperf_counter *cgperf_watchdog_reserve(const struct cgperf_cpu *cpu)
{
	struct cgperf_counter *reserve = cpu->place.watchdog_reserve;

	return cpu->place.had_watchdog && !cgperf_watchdog_is_on(reserve) ? reserve : NULL;
}
