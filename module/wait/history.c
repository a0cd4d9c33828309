// SPDX-License-Identifier: GPL-2.0
/*
 * Who had the CPU during a wait. A wait is split exactly among the runs that it spans, as
 * far as there is time for that. The rest goes to whoever ran at one random moment of it,
 * which is right on average. So the cost stays low however fast the CPU switches.
 */
#include "wait/history.h"

#define MAX_STEPS	32		/* for one wait */
#define MAX_SAVED_STEPS	256		/* for waits that end close together, as after a hog */
#define MAX_THROTTLES	32

/* The number of the run that @time is in. If that is forgotten, it is the oldest's. */
static unsigned int run_at(const struct cgperf_history *history, u64 time)
{
	unsigned int number = READ_ONCE(history->newest) + 1;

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

/* Blame the span, and the time that was put off, on whoever ran at one random moment of it. */
static void blame_one_moment(struct cgperf_history *history, struct cgperf_waits *waits, u64 from,
			     u64 to)
{
	u64 moment = from + cgperf_history_draw(history, to - from);

	cgperf_blame(waits, cgperf_history_owner_at(history, moment), to - from + waits->put_off);
	waits->put_off = 0;
}

/* The span ends in run @number. Returns how many of @steps are left. */
static unsigned int blame_runs(struct cgperf_history *history, struct cgperf_waits *waits,
			       unsigned int number, u64 from, u64 to, unsigned int steps)
{
	for (; from < to && steps && !waits->put_off; steps--, number--) {
		const struct cgperf_run *run = cgperf_run_numbered(history, number);
		u64 start = clamp(run->from, from, to);

		cgperf_blame(waits, run->owner, to - start);
		to = start;
	}
	if (from < to)
		blame_one_moment(history, waits, from, to);
	return steps;
}

/* Take the steps that one wait may use. The caller gives back what is left. */
static unsigned int take_steps(struct cgperf_history *history, u64 now)
{
	u64 saved = min_t(u64, now - history->steps_spent_until, MAX_SAVED_STEPS * CGPERF_STEP_NS);
	unsigned int steps = min_t(u64, saved / CGPERF_STEP_NS, MAX_STEPS);

	history->steps_spent_until = now - saved + steps * CGPERF_STEP_NS;
	return steps;
}

static void give_back_steps(struct cgperf_history *history, unsigned int steps)
{
	history->steps_spent_until -= steps * CGPERF_STEP_NS;
}

/* The span ends with the newest run, and begins before it. The CPU has earned a step. */
void cgperf_history_blame_runs(struct cgperf_history *history, struct cgperf_waits *waits,
			       u64 from, u64 to)
{
	/* Looking up a moment costs a step too. */
	unsigned int steps = take_steps(history, to) - 1;

	give_back_steps(history, blame_runs(history, waits, history->newest, from, to, steps));
}

/*
 * From the end backwards: the time since the last throttle, that throttle, and so on.
 * Returns false, and does nothing, if the current task is sure not to have been held back.
 */
bool cgperf_history_blame_throttles(struct cgperf_history *history, struct cgperf_waits *waits,
				    u64 from, u64 to, bool unsure)
{
	u64 began = from, ended = to;
	bool found = cgperf_throttle_find(&history->throttles, current, &began, &ended);
	unsigned int steps;

	if (!found && !unsure)
		return false;

	steps = take_steps(history, to);
	for (unsigned int i = 0; i < MAX_THROTTLES && from < to; i++) {
		if (!found)
			ended = from;
		if (unsure)
			cgperf_blame(waits, CGPERF_BEHIND_UNSURE, to - ended);
		else if (ended < to)
			steps = blame_runs(history, waits, run_at(history, to - 1), ended, to, steps);
		cgperf_blame(waits, CGPERF_BEHIND_THROTTLED, ended - began);

		to = began;
		began = from;
		ended = to;
		found = cgperf_throttle_find(&history->throttles, current, &began, &ended);
	}
	cgperf_blame(waits, CGPERF_BEHIND_UNSURE, to - from);
	give_back_steps(history, steps);
	return true;
}
