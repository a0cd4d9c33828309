/* SPDX-License-Identifier: GPL-2.0 */
/* Why groups lack counters, judged from the CPUs' state. status and stat give the same reasons. */
#ifndef CGPERF_RUN_SHORTAGE_H
#define CGPERF_RUN_SHORTAGE_H

#include "netlink/reply.h"

/* A shortage starts zeroed, except for @watchdog. Each number is the largest on any CPU. */
struct shortage {
	bool watchdog;		/* it holds a counter of each CPU */
	bool crowded;		/* some CPU has events that are off now */
	u32 wanted, room, budget, shared, rests;
	u32 others;		/* only where counters are short, and not for the watchdog alone */
};

void shortage_add_cpu(struct shortage *shortage, const struct reply_cpu *cpu);

/* These return what a group does, such as "shares the PMU", to be freed; or NULL if it does not. */
char *shortage_sharing(const struct shortage *shortage);
char *shortage_resting(const struct shortage *shortage, u32 max_overhead);

#endif
