/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_TURNS_H
#define CGPERF_TURNS_H

#include <linux/types.h>

struct kernfs_node;

/* A cgroup with groups, under which something has lately run on this CPU. */
struct cgperf_contender {
	struct kernfs_node *anchor;
	u32 ran;			/* the turn in which it last did */
	u32 led;			/* how often it has led; rotates its own groups */
	bool waiting;			/* has run short of counters since it last led */
};

/* In order of precedence: the first one leads. Starts as all zeros. */
struct cgperf_turns {
	u32 turn;
	bool extended;			/* the leader's turn is in its second period */
	unsigned int nr;
	struct cgperf_contender queue[64];
};

bool cgperf_turns_note(struct cgperf_turns *turns, struct kernfs_node *anchor, bool waiting);
void cgperf_turns_advance(struct cgperf_turns *turns);

#endif /* CGPERF_TURNS_H */
