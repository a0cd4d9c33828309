/* SPDX-License-Identifier: GPL-2.0 */
/* A layout says which groups a target has, and where each count is in its rows. */
#ifndef CGPERF_RUN_LAYOUT_H
#define CGPERF_RUN_LAYOUT_H

#include "event/event.h"
#include "netlink/client.h"

/* A row is widest if each event is a group, with two times of its own. */
#define LAYOUT_MAX_WIDTH	(3 * CGPERF_MAX_EVENTS)

/* This is what the module has said about one event of a run. */
struct counter {
	bool supported;		/* false for tool events too */
	u32 id;
	u64 cpus[CLIENT_MASK_WORDS];	/* a bit for each that has the event */
	u64 advance;		/* raw and cumulative, whoever ran */
};

/* These index an event's times and count in a row. @count is 0 if the row lacks the event. */
struct column {
	u32 times;
	u32 count;
};

/*
 * Targets that count the same events share one layout.
 *
 * With @favours_first, each later group of hardware events also holds those of the first, in
 * no column. Equal events share a counter, so the first counts whichever group has the turn.
 * Pinning it would do that too, but at the cost of other sessions.
 */
struct layout {
	bool *chosen;		/* NULL for all */
	bool favours_first;
	struct column *columns;
	size_t width;		/* values in a row */
	struct client_group *groups;
	size_t nr_groups;
};

/* Adds @event to the session. An event that the machine lacks is no error. */
int counter_add(struct counter *counter, struct client *client, const struct event *event);

/*
 * Notes in @list whether each weak group fits, for a caller that is about to lose the right
 * to ask the driver. @list has no tool events. Returns -1 after a message.
 */
int layout_ask_in_advance(struct event_list *list);

/* Fills in a layout that has only its first two fields so far. @cpu is one that will count. */
void layout_build(struct layout *layout, const struct event_list *list,
		  const struct counter *counters, int cpu);
void layout_free(struct layout *layout);

#endif
