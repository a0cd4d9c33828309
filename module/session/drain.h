/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_DRAIN_H
#define CGPERF_DRAIN_H

#include <linux/types.h>

/* What the CPUs count by, and for whom. Written under both global locks. */
extern struct cgperf_tree *cgperf_published;	/* NULL while no session counts */
extern struct list_head cgperf_counting;	/* the sessions in that tree */

/* When the last drain's flip had ended, on the raw clock. Under cgperf_count_lock. */
extern u64 cgperf_drained_at;

int cgperf_drain_init(void);
void cgperf_drain_exit(void);
bool cgperf_drain(void);
void cgperf_drain_confine(void);

#endif /* CGPERF_DRAIN_H */
