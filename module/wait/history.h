/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_HISTORY_H
#define CGPERF_HISTORY_H

#include <linux/prandom.h>

#include "ledger/waits.h"
#include "wait/throttle.h"

/* A stretch of time in which a CPU ran one cgroup, or was idle. It ends with the next one. */
struct cgperf_run {
	u64 from;
	s64 owner;			/* a cgroup's id, or CGPERF_BEHIND_* */
};

/*
 * What a CPU has lately been doing. Only that CPU adds runs. It holds numbers and no
 * references, so a reader on another CPU can at worst blame the wrong cgroup once.
 */
struct cgperf_history {
	struct rcu_head rcu;
	unsigned int newest;		/* the number of the latest run; it wraps */
	u64 steps_spent_until;		/* the steps earned before then have been used */
	struct rnd_state random;
	struct cgperf_throttles throttles;
	struct cgperf_run runs[1024];
};

/* In this much time, a CPU earns a step: the right to look at one more run. */
#define CGPERF_STEP_NS	(32 * 1024)

#define cgperf_run_numbered(history, number) \
	(&(history)->runs[(number) % ARRAY_SIZE((history)->runs)])

static __always_inline void cgperf_history_add(struct cgperf_history *history, s64 owner, u64 from)
{
	if (cgperf_run_numbered(history, history->newest)->owner == owner)
		return;
	*cgperf_run_numbered(history, history->newest + 1) = (struct cgperf_run){ from, owner };
	WRITE_ONCE(history->newest, history->newest + 1);
}

static inline u64 cgperf_history_draw(struct cgperf_history *history, u64 bound)
{
	return mul_u64_u32_shr(bound, prandom_u32_state(&history->random), 32);
}

static __always_inline void cgperf_blame(struct cgperf_waits *waits, s64 behind, u64 time)
{
	cgperf_shares_add(waits->shares, ARRAY_SIZE(waits->shares), behind, time);
}

s64 cgperf_history_owner_at(const struct cgperf_history *history, u64 time);
void cgperf_history_blame_runs(struct cgperf_history *history, struct cgperf_waits *waits,
			       u64 from, u64 to);
bool cgperf_history_blame_throttles(struct cgperf_history *history, struct cgperf_waits *waits,
				    u64 from, u64 to, bool unsure);

/*
 * The current task waited on this CPU from @from to @to, where its newest run ends.
 * @unsure says that it may have been throttled without our seeing it.
 */
static __always_inline void cgperf_history_blame(struct cgperf_history *history,
						 struct cgperf_waits *waits, u64 from, u64 to,
						 bool unsure)
{
	const struct cgperf_run *newest = cgperf_run_numbered(history, history->newest);

	if (unlikely(unsure || history->throttles.nr_open || history->throttles.last_end > from) &&
	    cgperf_history_blame_throttles(history, waits, from, to, unsure))
		return;

	if (likely(newest->from <= from))
		cgperf_blame(waits, newest->owner, to - from);
	else if (to - history->steps_spent_until < CGPERF_STEP_NS)
		waits->put_off += to - from;
	else
		cgperf_history_blame_runs(history, waits, from, to);
}

#endif /* CGPERF_HISTORY_H */
