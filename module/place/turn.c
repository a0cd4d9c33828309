// SPDX-License-Identifier: GPL-2.0
/*
 * Turns: how a CPU shares its counters among groups, and with the PMU's other users. It runs on
 * that CPU, with interrupts off.
 */
#include "base/params.h"
#include "place/held.h"
#include "place/neighbours.h"
#include "place/turn.h"

/* A new cgroup may be a brief job, which must meet every group before it ends. */
#define YOUTH	(2 * HZ)

/* In jiffies. It is written under cgroup_mutex. */
static unsigned long short_turns_until;

void cgperf_turns_note_new_cgroup(void)
{
	WRITE_ONCE(short_turns_until, jiffies + YOUTH);
}

static u32 allowed_factor(const struct cgperf_cpu *cpu)
{
	if (!cpu->slice.table || time_before(jiffies, READ_ONCE(short_turns_until)))
		return 1;
	return cpu->slice.table->view.tree->turn_factor;
}

/*
 * The timer is stopped. A fixed period would beat against periodic work, so a turn lasts from
 * half to one and a half of the mean.
 */
void cgperf_turn_begin(struct cgperf_turn *turn, u32 factor)
{
	u32 mean = READ_ONCE(cgperf_params.rotate_us) * NSEC_PER_USEC;

	turn->number++;
	turn->left = mean / 2 + reciprocal_scale(prandom_u32_state(&turn->random), mean);
	turn->left *= factor;
	turn->factor = factor;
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

enum pressure {
	NO_PRESSURE,
	/* The worker can see such an event, and so can find out what is left beside it. */
	CPU_EVENT_WAITS,
	/* The worker displaces the task, and with it these events. So they get whole turns. */
	TASK_EVENT_WAITS,
};

static enum pressure pressure_on(const struct cgperf_placement *place)
{
	ktime_t rotation;

	if (place->moving || !(place->nr_held || place->disturbed) || !place->core)
		return NO_PRESSURE;
	if (cgperf_task_event_waits(place->core))
		return TASK_EVENT_WAITS;
	if (cgperf_cpu_event_waits(place->core) || place->disturbed)
		return CPU_EVENT_WAITS;
	/* A task that waited may have left the CPU since. */
	rotation = cgperf_next_rotation(place->core);
	return rotation && rotation != place->known_rotation ? TASK_EVENT_WAITS : NO_PRESSURE;
}

/* Whether the mode is to be chosen again. */
bool cgperf_choice_is_due(const struct cgperf_cpu *cpu)
{
	const struct cgperf_placement *place = &cpu->place;
	unsigned int others;

	if (!cgperf_is_crowded(cpu) || !cpu->slice.table || !place->core || place->moving ||
	    cpu->turn.yielding || time_before(jiffies, place->next_choice))
		return false;
	if (place->stale)
		return true;
	/* A newcomer that has cost the pool nothing changes nothing. */
	others = cgperf_others(place->core, place->nr_held);
	return cgperf_is_swapping(cpu) ? others < place->chosen_others :
					 others != place->chosen_others;
}

/* Whether a new session or cgroup, or another user of the PMU, gives cause to end the turn now. */
bool cgperf_turn_is_over(const struct cgperf_cpu *cpu)
{
	if (cpu->turn.factor > 1 && (cpu->turn.factor > allowed_factor(cpu) || pressure_on(&cpu->place)))
		return true;
	/* Once we are sharing, each turn runs its course, or ours would all be cut short. */
	if (cpu->turn.pace && cpu->place.stale)
		return false;
	/* Nothing that runs wants counters, so no timer will end this turn. */
	if (cpu->turn.yielding)
		return !cpu->turn.pace;
	return pressure_on(&cpu->place) || cgperf_choice_is_due(cpu);
}

/* Until the mode is chosen again, only the worker moves counters. */
static void begin_sharing(struct cgperf_placement *place)
{
	if (place->disturbed)
		cgperf_lower_capacity(place);
	place->mode = CGPERF_WAY_TIMER;
	place->generation++;
	place->stale = true;
	place->nr_shared++;
}

/* The demand of the slice that has just closed, if it had every counter that it wanted. */
static const struct cgperf_demand *satisfied_demand(const struct cgperf_slice *slice)
{
	return slice->table && !slice->slot->plan->partial ? slice->owner->cache->demand : NULL;
}

/* Between two slices. */
void cgperf_turn_next(struct cgperf_cpu *cpu, void *unused)
{
	enum pressure pressure = pressure_on(&cpu->place);
	struct cgperf_turn *turn = &cpu->turn;
	bool awaits_leader = cgperf_queue_awaits_leader(&turn->queue, turn->number);
	bool shared = pressure || turn->yielding || turn->displacing, move = shared;

	if (pressure)
		begin_sharing(&cpu->place);
	turn->yielding = !turn->yielding && (pressure == TASK_EVENT_WAITS || turn->displacing);
	if (cpu->place.mode == CGPERF_WAY_TIMER && !turn->yielding)
		move |= cgperf_queue_advance(&turn->queue, satisfied_demand(&cpu->slice),
					     turn->number);

	/* Turns are also how other users get their share, so they stay short beside those. */
	cgperf_turn_begin(turn, shared ? 1 : allowed_factor(cpu));
	/* An event of the CPU gets the counters that we give up only at the next rotation. */
	if (turn->displacing)
		turn->left += cpu->place.core->hrtimer_interval;
	turn->displacing = false;

	/* Either way, this turn is spoken for, and a waiting cgroup must not cut it short. */
	if (move || awaits_leader)
		turn->leader_done_at = cpu->slice.began + turn->left;
	/* The cause may be the running task's events, which the worker will not see. */
	if (cgperf_choice_is_due(cpu)) {
		cpu->place.stale = true;
		move = true;
	}
	if (move)
		kthread_queue_work(&cpu->worker.kthread, &cpu->worker.turn_work);
}

/*
 * The worker has had to compete with other events of the CPU. The core's next rotation would
 * take some of ours off, and spoil the open slice, so end the turn just before.
 */
void cgperf_turn_displace(struct cgperf_cpu *cpu)
{
	ktime_t rotation = cgperf_next_rotation(cpu->place.core);
	struct cgperf_turn *turn = &cpu->turn;

	if (!rotation)
		return;
	cgperf_turn_set_pace(turn, CGPERF_STOPPED);
	turn->displacing = true;
	turn->left = max_t(s64, rotation - ktime_get() - 20 * NSEC_PER_USEC, 0);
	cgperf_turn_set_pace(turn, CGPERF_PACE_BUSY);
}
