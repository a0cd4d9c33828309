/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_DEMAND_H
#define CGPERF_DEMAND_H

#include "groups/tree.h"

/*
 * What the merge yields for a cgroup, with repeats left out. All cgroups for which that
 * is the same share one demand, so a CPU chooses counters once for all of them.
 */
struct cgperf_demand {
	struct rb_node link;
	u32 number;			/* within its tree */
	bool by_thread;			/* some group wants a row for each thread */
	unsigned int nr;
	const struct cgperf_group_attr *groups[];	/* oldest first */
};

#define cgperf_for_each_demand(demand, tree)	cgperf_rb_for_each(demand, &(tree)->demands)

/* That of a cgroup which no group covers. */
extern const struct cgperf_demand cgperf_no_demand;
extern const DECLARE_EVENT_SET(cgperf_no_events);

int cgperf_compare_groups(const struct cgperf_group_attr *a, const struct cgperf_group_attr *b);
int cgperf_demands_make(struct cgperf_tree *tree, gfp_t gfp);
void cgperf_demands_free(struct cgperf_tree *tree);
void cgperf_demand_events(const struct cgperf_demand *demand, const struct cgperf_view *view,
			  unsigned long *events);

#endif /* CGPERF_DEMAND_H */
