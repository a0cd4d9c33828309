// SPDX-License-Identifier: GPL-2.0
/*
 * Who had the CPU during a wait. A wait is split exactly among the runs that it spans, as
 * far as there is time for that. The rest goes to whoever ran at one random moment of it,
 * which is right on average, and keeps the cost low however fast the CPU switches.
 */
#include "cpu/history.h"

/* A wait is followed through one more run for each this much time since the last wait. */
#define STEP_NS		(16 * 1024)
#define MAX_STEPS	32
#define MAX_THROTTLES	32

static __always_inline void blame(struct cgperf_waits *waits, s64 behind, u64 time)
{
	cgperf_shares_add(waits->shares, ARRAY_SIZE(waits->shares), behind, time);
}

/* The number of the run that @time is in. If that is forgotten, it is the oldest's. */
static __always_inline unsigned int run_at(const struct cgperf_history *history, u64 time)
{
	unsigned int number = READ_ONCE(history->newest) + 1;

#pragma GCC unroll 16
	for (unsigned int step = ARRAY_SIZE(history->runs) / 2; step; step /= 2)
		if (cgperf_run_numbered(history, number + step)->from <= time)
			number += step;
	return number;
}

s64 cgperf_history_owner_at(const struct cgperf_history *history, u64 time)
{
	const struct cgperf_run *run = cgperf_run_numbered(history, run_at(history, time));

	return run->from <= time ? READ_ONCE(run->owner) : CGPERF_BEHIND_UNKNOWN;
}

/* The span ends in run @number. Returns how many of @steps are left. */
static __always_inline unsigned int blame_runs(struct cgperf_history *history,
					       struct cgperf_waits *waits, unsigned int number,
					       u64 from, u64 to, unsigned int steps)
{
	for (;; steps--, number--) {
		const struct cgperf_run *run = cgperf_run_numbered(history, number);
		u64 start = max(min(run->from, to), from);
		s64 owner = run->owner;

		if (start > from && !steps) {
			owner = cgperf_history_owner_at(history,
							from + cgperf_history_draw(history, to - from));
			start = from;
		}
		blame(waits, owner, to - start);
		if (start == from)
			return steps;
		to = start;
	}
}

/* From the end backwards: the time since the last throttle, that throttle, and so on. */
static noinline void blame_around_throttles(struct cgperf_history *history,
					    struct cgperf_waits *waits, u64 from, u64 to,
					    unsigned int steps, bool unsure)
{
	for (unsigned int i = 0; i < MAX_THROTTLES && from < to; i++) {
		u64 began = from, ended = to;

		if (!cgperf_throttle_find(&history->throttles, current, &began, &ended))
			ended = from;
		if (unsure)
			blame(waits, CGPERF_BEHIND_UNSURE, to - ended);
		else if (ended < to)
			steps = blame_runs(history, waits, run_at(history, to - 1), ended, to, steps);
		blame(waits, CGPERF_BEHIND_THROTTLED, ended - began);
		to = began;
	}
	blame(waits, CGPERF_BEHIND_UNSURE, to - from);
}

/*
 * The current task waited on this CPU from @from to @to, where its newest run ends.
 * @unsure says that it may have been throttled without our seeing it.
 */
void cgperf_history_blame(struct cgperf_history *history, struct cgperf_waits *waits, u64 from,
			  u64 to, bool unsure)
{
	unsigned int steps = min_t(u64, (to - history->explained_until) / STEP_NS, MAX_STEPS);

	history->explained_until = to;
	if (unlikely(unsure || history->throttles.nr_open || history->throttles.last_end > from))
		blame_around_throttles(history, waits, from, to, steps, unsure);
	else
		blame_runs(history, waits, history->newest, from, to, steps);
}
