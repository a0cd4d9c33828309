// SPDX-License-Identifier: GPL-2.0
/*
 * Each CPU's own records: which hardware counters it holds, and how much of the present
 * turn is left. All of it runs on that CPU, with interrupts off.
 */
#include "base/params.h"
#include "cpu/cpu.h"
#include "pmu/neighbours.h"

struct cgperf_cpu __percpu *cgperf_cpus __read_mostly;
struct cpumask cgperf_counted;

/*
 * The core places a PMU's pinned events oldest first, and once one does not fit, it takes
 * off all younger ones too. So a switch need watch only the youngest that we hold,
 * except while we are enabling some, which could bring just that one back.
 */
void cgperf_cpu_post_sentinel(struct cgperf_cpu *cpu)
{
	static const enum perf_event_state never_lost = PERF_EVENT_STATE_ACTIVE;
	static const enum perf_event_state always_look = PERF_EVENT_STATE_OFF;
	const struct perf_event *youngest = NULL;

	for (unsigned int i = 0; !cpu->swapping && i < cpu->nr_held; i++) {
		const struct perf_event *event = cpu->held[i]->event;

		if (cpu->enabling || (youngest && event->pmu != youngest->pmu)) {
			cpu->sentinel = &always_look;
			return;
		}
		if (!youngest || event->group_index > youngest->group_index)
			youngest = event;
	}
	cpu->sentinel = youngest ? &youngest->state : &never_lost;
}

/* @counter has been put on the PMU. */
void cgperf_cpu_hold(struct cgperf_cpu *cpu, struct cgperf_counter *counter)
{
	counter->place = cpu->nr_held++;
	cpu->held[counter->place] = counter;
	cgperf_cpu_post_sentinel(cpu);
	cgperf_counter_check(counter);
	cgperf_counter_resume(counter, cgperf_counter_read(counter), cpu->slice);
}

/* It is no longer on, or is about to be taken off. The last one held takes its place. */
void cgperf_cpu_let_go(struct cgperf_cpu *cpu, struct cgperf_counter *counter)
{
	struct cgperf_counter *last = cpu->held[--cpu->nr_held];

	last->place = counter->place;
	cpu->held[last->place] = last;
	cgperf_cpu_post_sentinel(cpu);
	cgperf_counter_pause(counter);
}

void cgperf_cpu_let_go_of(struct cgperf_cpu *cpu, void *set)
{
	for (unsigned int i = cpu->nr_held; i--;)
		if (test_bit(cpu->held[i]->id, set))
			cgperf_cpu_let_go(cpu, cpu->held[i]);
}

void cgperf_cpu_note_capacity(struct cgperf_cpu *cpu)
{
	struct cgperf_capacity *capacity = &cpu->capacity;
	unsigned int general = 0;

	for (unsigned int i = 0; i < cpu->nr_held; i++) {
		const struct cgperf_counter *counter = cpu->held[i];

		if (counter->own_counter && cgperf_on_own_counter(counter->event))
			capacity->own_counters |= counter->own_counter;
		else
			general++;
	}
	capacity->general = max(capacity->general, general);
	capacity->most = max(capacity->most, cpu->nr_held);
}

/* If the NMI watchdog has gone since we began, what must still fit beside our counters. */
struct cgperf_counter *cgperf_cpu_stand_in(const struct cgperf_cpu *cpu)
{
	return cpu->had_watchdog && !cgperf_watchdog_is_on(cpu->stand_in) ? cpu->stand_in : NULL;
}

/* A linear congruential generator: the draws need only not be periodic. */
static u32 draw_below(struct cgperf_cpu *cpu, u32 bound)
{
	cpu->random = cpu->random * 1664525 + 1013904223;
	return reciprocal_scale(cpu->random, bound);
}

/*
 * The timer is stopped. A fixed period would beat against periodic work, so a turn lasts
 * from half to one and a half of the mean. For the same reason hopeful turns are drawn too.
 */
void cgperf_cpu_begin_turn(struct cgperf_cpu *cpu)
{
	u32 mean = READ_ONCE(cgperf_params.rotate_us) * NSEC_PER_USEC;

	cpu->turn++;
	cpu->own_refused = 0;
	cpu->turn_left = mean / 2 + draw_below(cpu, mean);
	cpu->hopeful = !draw_below(cpu, 16);
}

void cgperf_cpu_set_pace(struct cgperf_cpu *cpu, enum cgperf_pace pace)
{
	if (cpu->pace)
		cpu->turn_left = max_t(s64, hrtimer_expires_remaining(&cpu->timer), 0) / cpu->pace;
	cpu->pace = pace;

	/* Cancelling cannot meet the callback running elsewhere: the timer is pinned. */
	if (pace)
		hrtimer_start(&cpu->timer, cpu->turn_left * pace, HRTIMER_MODE_REL_PINNED_HARD);
	else
		hrtimer_try_to_cancel(&cpu->timer);
}
