/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_HISTORY_H
#define CGPERF_HISTORY_H

#include "cpu/throttle.h"
#include "ledger/waits.h"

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
	u32 random;
	u64 explained_until;		/* the end of the last wait */
	struct cgperf_throttles throttles;
	struct cgperf_run runs[1024];
};

#define cgperf_run_numbered(history, number) \
	(&(history)->runs[(number) % ARRAY_SIZE((history)->runs)])

static __always_inline void cgperf_history_add(struct cgperf_history *history, s64 owner, u64 from)
{
	if (cgperf_run_numbered(history, history->newest)->owner == owner)
		return;
	*cgperf_run_numbered(history, history->newest + 1) = (struct cgperf_run){ from, owner };
	WRITE_ONCE(history->newest, history->newest + 1);
}

/* A linear congruential generator: the draws need only not be periodic. */
static __always_inline u64 cgperf_history_draw(struct cgperf_history *history, u64 bound)
{
	history->random = history->random * 1664525 + 1013904223;
	return mul_u64_u32_shr(bound, history->random, 32);
}

s64 cgperf_history_owner_at(const struct cgperf_history *history, u64 time);
void cgperf_history_blame(struct cgperf_history *history, struct cgperf_waits *waits, u64 from,
			  u64 to, bool unsure);

#endif /* CGPERF_HISTORY_H */
