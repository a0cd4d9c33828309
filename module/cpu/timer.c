// SPDX-License-Identifier: GPL-2.0
/*
 * The timer that ends a turn. It is armed when something runs short of counters,
 * and stands still while the CPU idles. On the CPU, interrupts off.
 */
#include <linux/random.h>
#include <linux/sched/clock.h>

#include "base/compat.h"
#include "base/params.h"
#include "cpu/timer.h"

/* A fixed period beats against periodic work, so draw it from half to one and a half. */
static void begin_period(struct cgperf_cpu *cpu)
{
	u32 mean = READ_ONCE(cgperf_params.rotate_us) * NSEC_PER_USEC;

	/* A linear congruential generator: the jitter need only not be periodic. */
	cpu->jitter = cpu->jitter * 1664525 + 1013904223;
	cpu->turn_left = mean / 2 + reciprocal_scale(cpu->jitter, mean);
}

/* The timer has fired. */
void cgperf_timer_next_period(struct cgperf_cpu *cpu)
{
	cpu->timer_armed = false;
	cpu->turn_began = local_clock();
	begin_period(cpu);
}

void __init cgperf_timer_init(struct cgperf_cpu *cpu,
			      enum hrtimer_restart (*end_turn)(struct hrtimer *))
{
	hrtimer_setup(&cpu->timer, end_turn, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	cpu->jitter = get_random_u32();
	begin_period(cpu);
}

void cgperf_timer_pause(struct cgperf_cpu *cpu)
{
	if (!cpu->timer_armed)
		return;
	cpu->timer_armed = false;
	cpu->turn_left = max_t(s64, hrtimer_expires_remaining(&cpu->timer), 0);
	/* This cannot meet the callback running: it too runs here, with interrupts off. */
	hrtimer_try_to_cancel(&cpu->timer);
}

/* A slice has been opened. */
void cgperf_timer_follow(struct cgperf_cpu *cpu)
{
	if (cpu->slot->owner.id == CGPERF_IDLE) {
		cgperf_timer_pause(cpu);
	} else if (cpu->slot->plan->partial && !cpu->timer_armed) {
		cpu->timer_armed = true;
		hrtimer_start(&cpu->timer, cpu->turn_left, HRTIMER_MODE_REL_PINNED_HARD);
	}
}

/* Another cgroup is waiting. If the leader has had a turn's worth of time, end it now. */
void cgperf_timer_hurry(struct cgperf_cpu *cpu)
{
	if (!cpu->timer_armed && (s64)(cpu->now - cpu->turn_began) > (s64)cpu->turn_left)
		cpu->turn_left = 0;
}
