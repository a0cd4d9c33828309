// SPDX-License-Identifier: GPL-2.0
/* The list of the hardware counters that a CPU holds. It runs there, with interrupts off. */
#include "place/held.h"

/*
 * The perf core takes a PMU's flexible events off all together, and stamps each with the
 * time. So a switch need watch only one of ours, unless they are on several PMUs.
 */
void cgperf_watch_held(struct cgperf_cpu *cpu)
{
	const struct cgperf_placement *place = &cpu->place;
	static const u64 no_stamp;

	cpu->stamp.now = place->nr_held ? &place->held[0]->event->tstamp : &no_stamp;
	cpu->stamp.known = *cpu->stamp.now;
	for (unsigned int i = 1; i < place->nr_held; i++)
		if (place->held[i]->event->pmu != place->held[0]->event->pmu)
			cpu->stamp = (struct cgperf_stamp){ &no_stamp, !no_stamp };
}

/* How long the core has kept @event waiting for a counter. It stands still while that is on. */
static u64 time_off(const struct perf_event *event)
{
	return event->total_time_enabled - event->total_time_running;
}

/* The core has put @counter on the PMU. */
void cgperf_hold(struct cgperf_cpu *cpu, struct cgperf_counter *counter)
{
	struct cgperf_placement *place = &cpu->place;

	counter->place = place->nr_held++;
	place->held[counter->place] = counter;
	place->time_off[counter->place] = time_off(counter->event);
	cgperf_watch_held(cpu);
	cgperf_counter_check(counter);
	cgperf_counter_resume(counter, cgperf_counter_read(counter), cpu->slice.number);
}

/* @counter has been off, or is about to be. The last in the list takes its place. */
static void let_go(struct cgperf_placement *place, struct cgperf_counter *counter)
{
	struct cgperf_counter *last = place->held[--place->nr_held];

	last->place = counter->place;
	place->held[last->place] = last;
	place->time_off[last->place] = place->time_off[place->nr_held];
	cgperf_counter_pause(counter);
}

void cgperf_let_go_of(struct cgperf_cpu *cpu, void *set)
{
	struct cgperf_placement *place = &cpu->place;

	for (unsigned int i = place->nr_held; i--;)
		if (test_bit(place->held[i]->id, set))
			let_go(place, place->held[i]);
	cgperf_watch_held(cpu);
}

/*
 * The driver has placed @counter anew, by what that counts just now. So it may be on a fixed
 * counter. On x86 it may also be moved to one later, unannounced.
 */
static bool has_left_pool(const struct cgperf_counter *counter)
{
	return cgperf_on_fixed_counter(counter->event) ||
	       (IS_ENABLED(CONFIG_X86) && counter->fixed_counter);
}

/* The core may have moved our events. Let go of each that has been off, however briefly. */
void cgperf_check_held(struct cgperf_cpu *cpu)
{
	struct cgperf_placement *place = &cpu->place;

	for (unsigned int i = place->nr_held; i--;) {
		struct cgperf_counter *counter = place->held[i];

		if (!cgperf_is_active(counter->event) ||
		    time_off(counter->event) != place->time_off[i])
			let_go(place, counter);
		else if (cgperf_is_swapping(cpu) && counter->in_pool && has_left_pool(counter))
			counter->in_pool = false;
		else
			continue;
		place->disturbed = true;
		place->generation++;
	}
	cgperf_watch_held(cpu);
}

/* Raise the capacity to what is held. */
void cgperf_note_capacity(struct cgperf_placement *place)
{
	struct cgperf_capacity *capacity = &place->capacity;
	unsigned int general = 0;

	for (unsigned int i = 0; i < place->nr_held; i++) {
		const struct cgperf_counter *counter = place->held[i];

		if (counter->fixed_counter && cgperf_on_fixed_counter(counter->event))
			capacity->fixed_counters |= counter->fixed_counter;
		else
			general++;
	}
	capacity->general = max(capacity->general, general);
	capacity->most = max(capacity->most, place->nr_held);
}

/* From now on, expect no more counters than are held. */
void cgperf_lower_capacity(struct cgperf_placement *place)
{
	place->capacity.general = 0;
	place->capacity.fixed_counters = 0;
	cgperf_note_capacity(place);
}
