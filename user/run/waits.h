/* SPDX-License-Identifier: GPL-2.0 */
/* What the module has said of some tasks' waits for a CPU, besides their total. */
#ifndef CGPERF_RUN_WAITS_H
#define CGPERF_RUN_WAITS_H

#include "netlink/reply.h"

struct neighbour {
	u64 id;			/* of a cgroup that had the CPU, or whose small descendants did */
	u64 time;
};

/* Times are in ns. Zeroed, it has no waits. */
struct waits {
	u64 idle, throttled, unsure;
	u64 histogram[CGPERF_WAIT_BUCKETS];
	struct neighbour *neighbours;	/* by id */
	size_t nr_neighbours;
};

void waits_add(struct waits *waits, const struct reply_waits *reply, bool with_neighbours);
void waits_add_neighbours(struct waits *sum, const struct waits *waits);
/* Frees @waits itself too. It may be NULL. */
void waits_free(struct waits *waits);

/* How many waits were shorter than @ns, which must be where a bucket begins, or ~0 for all. */
u64 waits_count(const struct waits *waits, u64 ns);
/* The length in ns that this @share of the waits did not exceed; 0 if there were none. */
u64 waits_quantile(const struct waits *waits, double share);

#endif
