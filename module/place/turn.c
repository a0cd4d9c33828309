// SPDX-License-Identifier: GPL-2.0
/* The turns of a crowded CPU, and their timer. It runs on that CPU, with interrupts off. */
#include "base/params.h"
#include "place/swap.h"
#include "place/turn.h"

static u32 draw_below(struct cgperf_turn *turn, u32 bound)
{
	return reciprocal_scale(prandom_u32_state(&turn->random), bound);
}

/*
 * The timer is stopped. A fixed period would beat against periodic work, so a turn lasts from
 * half to one and a half of the mean. The turns that probe the capacity are drawn too.
 */
void cgperf_turn_begin(struct cgperf_turn *turn)
{
	u32 mean = READ_ONCE(cgperf_params.rotate_us) * NSEC_PER_USEC;

	turn->number++;
	turn->fixed_refused = 0;
	turn->left = mean / 2 + draw_below(turn, mean);
	turn->probe_capacity = !draw_below(turn, 16);
}

void cgperf_turn_set_pace(struct cgperf_turn *turn, enum cgperf_pace pace)
{
	if (turn->pace)
		turn->left = max_t(s64, hrtimer_expires_remaining(&turn->timer), 0) / turn->pace;
	turn->pace = pace;

	/* Cancelling cannot meet the callback running elsewhere: the timer is pinned. */
	if (pace)
		hrtimer_start(&turn->timer, turn->left * pace, HRTIMER_MODE_REL_PINNED_HARD);
	else
		hrtimer_try_to_cancel(&turn->timer);
}

/*
 * Every other turn, find the counters that no plan has used since the last time. Returns
 * whether there are any, and the others in @used.
 */
static bool holds_unused(struct cgperf_cpu *cpu, unsigned long *used)
{
	bool any = false;

	if (cpu->turn.number % 2)
		return false;
	bitmap_zero(used, CGPERF_MAX_EVENTS);
	for (unsigned int i = 0; i < cpu->place.nr_held; i++) {
		if (cpu->place.held[i]->read_in > cpu->turn.unused_before)
			__set_bit(cpu->place.held[i]->id, used);
		else
			any = true;
	}
	cpu->turn.unused_before = cpu->slice.number;
	return any;
}

/* The demand of the slice that has just closed, if it had every counter that it wanted. */
static const struct cgperf_demand *satisfied_demand(const struct cgperf_slice *slice)
{
	return slice->table && !slice->slot->plan->partial ? slice->owner->cache->demand : NULL;
}

/* Between two slices. */
void cgperf_turn_next(struct cgperf_cpu *cpu, void *unused)
{
	struct cgperf_turn *turn = &cpu->turn;
	bool awaits_leader = cgperf_queue_awaits_leader(&turn->queue, turn->number);
	bool pass = !cgperf_is_swapping(cpu) &&
		    cgperf_queue_advance(&turn->queue, satisfied_demand(&cpu->slice), turn->number);
	DECLARE_EVENT_SET(used);
	bool give_back = holds_unused(cpu, used);

	cgperf_turn_begin(turn);
	/* Either way, this turn is a leader's, and a waiting cgroup must not cut it short. */
	if (pass || awaits_leader)
		turn->leader_done_at = cpu->slice.began + turn->left;
	if (!cgperf_is_swapping(cpu) && (pass || give_back))
		kthread_queue_work(&cpu->worker.kthread, &cpu->worker.turn_work);
	else if (give_back)
		cgperf_swap_ops.keep_only(cpu, used);
}
