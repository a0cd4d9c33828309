// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "run/shortage.h"

void shortage_add_cpu(struct shortage *shortage, const struct reply_cpu *cpu)
{
	shortage->crowded |= cpu->on < cpu->wanted;
	shortage->wanted = MAX(shortage->wanted, cpu->wanted);
	shortage->room = MAX(shortage->room, cpu->room);
	shortage->shared = MAX(shortage->shared, cpu->shared);
	shortage->rests = MAX(shortage->rests, cpu->rests);
	if (cpu->budget != REPLY_ABSENT)
		shortage->budget = MAX(shortage->budget, cpu->budget);
	if (cpu->way != CGPERF_WAY_FIXED && cpu->others > shortage->watchdog)
		shortage->others = MAX(shortage->others, cpu->others);
}

/* A task's events hold counters only while it runs, so they may show only in @shared. */
char *shortage_sharing(const struct shortage *shortage)
{
	if (shortage->others)
		return xasprintf("shares the PMU: other users hold %u counter%s", shortage->others,
				 shortage->others == 1 ? "" : "s");
	if (shortage->shared)
		return xasprintf("has shared the PMU: counters went to other users %u time%s",
				 shortage->shared, shortage->shared == 1 ? "" : "s");
	return NULL;
}

char *shortage_resting(const struct shortage *shortage, u32 max_overhead)
{
	if (!shortage->rests || !max_overhead)
		return NULL;
	return xasprintf("rests: reads trap, and --max-overhead keeps them within %g%% of a CPU",
			 100.0 * max_overhead / CGPERF_WHOLE_CPU);
}
