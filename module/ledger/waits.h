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

/* Time spent behind a cgroup, or behind a CGPERF_BEHIND_* value. */
struct cgperf_share {
	s64 behind;
	u64 time;
};

/* When these are full, small cgroups are added up to their parents. Zeroed, they are empty. */
struct cgperf_shares {
	unsigned int nr;
	struct cgperf_share all[48];
};

/* The waits of one cgroup between two snapshots. */
struct cgperf_wait_report {
	struct rb_node link;
	u64 seq;			/* of the later snapshot */
	u64 cgroup_id;
	u32 target;
	struct cgperf_shares shares;
	u64 histogram[CGPERF_WAIT_BUCKETS];
};

/*
 * @value times @part over @whole, and at most @value. On x86, the compiler can move the division
 * of mul_u64_u64_div_u64() above the test that its divisor is not 0.
 */
static inline u64 cgperf_fraction(u64 value, u64 part, u64 whole)
{
	if (part >= whole)
		return value;
	for (; whole >> 32; whole /= 2)
		part /= 2;
	return value / whole * part + value % whole * part / whole;
}

/* shares.c */
void cgperf_shares_make_room(const struct cgperf_ledger *ledger, struct cgperf_shares *shares);
void cgperf_shares_add(const struct cgperf_ledger *ledger, struct cgperf_shares *shares,
		       struct cgperf_share share);
void cgperf_shares_divide(const struct cgperf_ledger *ledger, struct cgperf_shares *shares,
			  const struct cgperf_shares *runs, struct cgperf_share own, u64 all_ran,
			  u64 waited);

/* waits.c */
struct cgperf_wait_report *cgperf_waits_report(const struct cgperf_target *target,
					       const struct cgperf_cgroup *cgroup);
void cgperf_waits_forget(struct cgperf_ledger *ledger, u64 seq);

#endif /* CGPERF_WAITS_H */
