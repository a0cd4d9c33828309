/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_QUEUE_H
#define CGPERF_QUEUE_H

#include "groups/demand.h"

/* A demand under which something has lately run on this CPU. */
struct cgperf_contender {
	const struct cgperf_demand *demand;
	u32 ran;			/* the turn in which it last did */
	bool waiting;			/* it has run short of counters since it last led */
};

/* It starts as all zeros. */
struct cgperf_queue {
	struct cgperf_contender leader;	/* has no demand if nobody leads */
	u32 last_led;			/* the number of the latest leader's demand */
	u32 round;			/* how often the lead has gone through all numbers */
	bool just_passed;		/* the leader's turn is in its first period */
	unsigned int nr;
	struct cgperf_contender others[64];
};

/* Whether the lead has just passed to a demand that has not run since. */
static inline bool cgperf_queue_awaits_leader(const struct cgperf_queue *queue, u32 turn)
{
	return queue->just_passed && queue->leader.ran != turn;
}

bool cgperf_queue_note(struct cgperf_queue *queue, const struct cgperf_demand *demand,
		       bool waiting, u32 turn);
void cgperf_queue_served(struct cgperf_queue *queue, u32 turn);
bool cgperf_queue_advance(struct cgperf_queue *queue, const struct cgperf_demand *satisfied,
			  u32 turn);

#endif /* CGPERF_QUEUE_H */
