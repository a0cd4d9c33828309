// SPDX-License-Identifier: GPL-2.0
/*
 * Whose groups go first, when counters move by timer and so cannot follow the running
 * cgroup. The lead goes round the demands that ran short, in the order of their numbers.
 * The queue need only remember those that come next, so any number of them get a turn.
 */
#include <linux/kernel.h>

#include "groups/queue.h"

/* A demand that neither waits nor runs for more turns than this loses its claim. */
#define RECENT_TURNS	2

/* The lower its rank, the sooner a contender leads. */
static u64 rank(const struct cgperf_queue *queue, const struct cgperf_contender *contender)
{
	return (u64)!contender->waiting << 32 | (u32)(contender->demand->number - queue->last_led - 1);
}

static struct cgperf_contender *find(struct cgperf_queue *queue, const struct cgperf_demand *demand)
{
	if (queue->leader.demand == demand)
		return &queue->leader;
	for (unsigned int i = 0; i < queue->nr; i++)
		if (queue->others[i].demand == demand)
			return &queue->others[i];
	return NULL;
}

/* Whoever is dropped from a full queue asks again when it next runs. */
static void join(struct cgperf_queue *queue, struct cgperf_contender newcomer)
{
	struct cgperf_contender *last = &newcomer;

	if (queue->nr < ARRAY_SIZE(queue->others)) {
		queue->others[queue->nr++] = newcomer;
		return;
	}
	for (unsigned int i = 0; i < queue->nr; i++)
		if (rank(queue, &queue->others[i]) > rank(queue, last))
			last = &queue->others[i];
	*last = newcomer;
}

/* Something runs under @demand. Returns whether it lacks counters outside its own turn. */
bool cgperf_queue_note(struct cgperf_queue *queue, const struct cgperf_demand *demand,
		       bool waiting, u32 turn)
{
	struct cgperf_contender *known = find(queue, demand);

	if (known) {
		known->ran = turn;
		known->waiting |= waiting;
	} else {
		join(queue, (struct cgperf_contender){ demand, turn, waiting });
	}
	return waiting && known != &queue->leader;
}

static bool has_claim(const struct cgperf_contender *contender, u32 turn)
{
	return contender->demand && (contender->waiting || turn - contender->ran <= RECENT_TURNS);
}

static void forget_idle(struct cgperf_queue *queue, u32 turn)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < queue->nr; i++)
		if (has_claim(&queue->others[i], turn))
			queue->others[kept++] = queue->others[i];
	queue->nr = kept;
	if (!has_claim(&queue->leader, turn))
		queue->leader = (struct cgperf_contender){};
}

/* Returns false if nobody waits. */
static bool pass_lead(struct cgperf_queue *queue)
{
	struct cgperf_contender *next = queue->leader.waiting ? &queue->leader : NULL;

	for (unsigned int i = 0; i < queue->nr; i++)
		if (queue->others[i].waiting &&
		    (!next || rank(queue, &queue->others[i]) < rank(queue, next)))
			next = &queue->others[i];
	if (!next)
		return false;

	swap(queue->leader, *next);
	queue->leader.waiting = false;
	queue->round += queue->leader.demand->number <= queue->last_led;
	queue->last_led = queue->leader.demand->number;
	return true;
}

/* The counters have moved, in @turn. What a new leader did before that was not its turn. */
void cgperf_queue_served(struct cgperf_queue *queue, u32 turn)
{
	if (!queue->just_passed)
		return;
	queue->leader.ran = turn - 1;
	queue->leader.waiting = false;
}

/*
 * @turn is ending. @satisfied is the running task's demand if that lacks no counter, or else
 * NULL. Returns whether the counters must move.
 */
bool cgperf_queue_advance(struct cgperf_queue *queue, const struct cgperf_demand *satisfied,
			  u32 turn)
{
	/*
	 * Waking the worker makes the scheduler choose again, so two tasks can alternate in
	 * step with the turns, each always missing its own. To break the step, a new leader
	 * stays once: for a period if it has not run yet, or, if it is using its counters
	 * right now, until another asks.
	 */
	bool extend = cgperf_queue_awaits_leader(queue, turn) ||
		      (queue->just_passed && satisfied && satisfied == queue->leader.demand);

	queue->just_passed = !extend && pass_lead(queue);
	if (queue->just_passed)
		queue->leader.ran = turn;
	forget_idle(queue, turn);
	return queue->just_passed;
}
