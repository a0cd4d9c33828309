/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What is known of a cgroup's waits for a CPU, besides their total: how long each was,
 * and who had the CPU meanwhile. The total is the count of an event, like any other.
 */
#ifndef CGPERF_WAITS_H
#define CGPERF_WAITS_H

#include "ledger/target.h"

/* Nobody is blamed for such time, so the reader finds it only in the total. */
#define CGPERF_BEHIND_UNKNOWN	0

/*
 * Time spent behind a cgroup, or behind a CGPERF_BEHIND_* value. Those are negative, and
 * each has a fixed place at the start of an array of shares. The cgroups follow them.
 */
struct cgperf_share {
	s64 behind;
	u64 time;
};

#define CGPERF_FIXED_SHARES	(1 - CGPERF_BEHIND_UNSURE)

/* One owner's waits on one CPU. They are in the CPU's table. */
struct cgperf_waits {
	u64 put_off;			/* time that is to be blamed along with a later wait */
	struct cgperf_share shares[CGPERF_FIXED_SHARES + 8];
	u32 histogram[CGPERF_WAIT_BUCKETS];
};

/* The waits of one cgroup between two snapshots. They are in a ledger. */
struct cgperf_wait_report {
	struct rb_node link;
	u64 seq;			/* of the later snapshot */
	u64 cgroup_id;
	u32 target;
	struct cgperf_share shares[CGPERF_FIXED_SHARES + 32];
	u64 histogram[CGPERF_WAIT_BUCKETS];
};

/*
 * When the array is full, its first share adds up the time that has found no place. Once
 * that outweighs the smallest neighbour, the newcomer replaces it. So a neighbour that
 * matters gets in even if it comes late, and a little at a time.
 */
static __always_inline void cgperf_shares_add(struct cgperf_share *shares, unsigned int nr,
					      s64 behind, u64 time)
{
	struct cgperf_share *share, *smallest = shares + CGPERF_FIXED_SHARES;
	u64 least = U64_MAX;

	if (behind <= 0) {
		if (behind < 0 && behind > -CGPERF_FIXED_SHARES)
			shares[-behind] = (struct cgperf_share){ behind, shares[-behind].time + time };
		return;
	}
	for (share = smallest; share < shares + nr; share++) {
		if (share->behind == behind) {
			share->time += time;
			return;
		}
		if (share->time < least) {
			least = share->time;
			smallest = share;
		}
	}
	shares->time += time;
	if (shares->time > least) {
		*smallest = (struct cgperf_share){ behind, time };
		shares->time = 0;
	}
}

void cgperf_waits_credit(const struct cgperf_target *target, const struct cgperf_cgroup *cgroup,
			 const struct cgperf_waits *waits);
void cgperf_waits_forget(struct cgperf_ledger *ledger, u64 seq);

#endif /* CGPERF_WAITS_H */
