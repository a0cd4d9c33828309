/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A set of pids, without a lock. Any CPU may add or remove one, in any context, while one CPU
 * goes through them. The calls for one pid must not overlap, or it may be listed twice until
 * it is removed.
 */
#ifndef CGPERF_PIDS_H
#define CGPERF_PIDS_H

#include <linux/bitmap.h>
#include <linux/cache.h>

#include "cgperf-waiting.h"

#define CGPERF_PIDS_IN_BUCKET	16
#define CGPERF_PID_BUCKETS	(CGPERF_WAITING_MAX / CGPERF_PIDS_IN_BUCKET)

/* All zeros is an empty set. */
struct cgperf_pids {
	unsigned int passes;		/* only for cgperf_pids_count() */
	DECLARE_BITMAP(in_use, CGPERF_PID_BUCKETS);	/* the buckets that may hold some */
	pid_t buckets[CGPERF_PID_BUCKETS][CGPERF_PIDS_IN_BUCKET] ____cacheline_aligned;
};

bool cgperf_pids_add(struct cgperf_pids *pids, pid_t pid);
void cgperf_pids_remove(struct cgperf_pids *pids, pid_t pid);
unsigned int cgperf_pids_count(struct cgperf_pids *pids, bool (*counts)(void *data, pid_t pid),
			       void *data);

#endif /* CGPERF_PIDS_H */
