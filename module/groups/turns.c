// SPDX-License-Identifier: GPL-2.0
/*
 * Whose turn it is, when counters move by timer and so cannot follow the
 * running cgroup. Only a cgroup that ran short of counters gets to lead.
 */
#include <linux/kernel.h>

#include "groups/turns.h"

/* One that neither waits nor runs for this many turns loses its claim. */
#define RECENT_TURNS	8

/* Something runs under @anchor. Returns whether it lacks counters outside its own turn. */
bool cgperf_turns_note(struct cgperf_turns *turns, struct kernfs_node *anchor, bool waiting)
{
	unsigned int i = 0, known = turns->nr;

	while (i < turns->nr && turns->queue[i].anchor != anchor)
		i++;
	if (i == ARRAY_SIZE(turns->queue))
		return waiting;		/* it asks again when it next runs */
	if (i == turns->nr)
		turns->queue[turns->nr++] = (struct cgperf_contender){
			.anchor = anchor,
			.led = turns->turn,
		};

	turns->queue[i].ran = turns->turn;
	turns->queue[i].waiting |= waiting;
	return waiting && (i || !known);
}

static void send_leader_back(struct cgperf_turns *turns)
{
	struct cgperf_contender leader = turns->queue[0];

	for (unsigned int i = 1; i < turns->nr; i++)
		turns->queue[i - 1] = turns->queue[i];
	turns->queue[turns->nr - 1] = leader;
}

/* Never the leader: the next would have its turn without being noted as having led. */
static void forget_idle(struct cgperf_turns *turns)
{
	unsigned int kept = turns->nr ? 1 : 0;

	for (unsigned int i = 1; i < turns->nr; i++)
		if (turns->queue[i].waiting || turns->turn - turns->queue[i].ran <= RECENT_TURNS)
			turns->queue[kept++] = turns->queue[i];
	turns->nr = kept;
}

/* With nobody waiting, the queue goes full circle and nothing changes. */
static void pass_lead(struct cgperf_turns *turns)
{
	for (unsigned int i = 0; i < turns->nr; i++) {
		send_leader_back(turns);
		if (turns->queue[0].waiting) {
			turns->queue[0].waiting = false;
			turns->queue[0].led++;
			return;
		}
	}
}

void cgperf_turns_advance(struct cgperf_turns *turns)
{
	/*
	 * Waking the worker makes the scheduler choose again, so two tasks can
	 * alternate in step with the turns, each always missing its own. A
	 * leader that has not run gets one more period, which breaks the step.
	 */
	turns->extended = !turns->extended && turns->nr && turns->queue[0].ran != turns->turn;
	turns->turn++;
	if (turns->extended)
		return;
	pass_lead(turns);
	forget_idle(turns);
}
