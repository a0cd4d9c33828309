/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_MERGE_H
#define CGPERF_MERGE_H

#include "groups/tree.h"

/* One CPU's view of the tree, which hides the groups that cannot count there. */
struct cgperf_view {
	const struct cgperf_tree *tree;
	unsigned int cpu;
	const unsigned long *unsupported;	/* events of another kind of core */
};

/* The groups that cover one cgroup. Copy it to go over them more than once. */
struct cgperf_merge {
	const struct cgperf_view *view;
	struct kernfs_node *anchor;	/* nearest cgroup with groups; NULL for the root */
	unsigned int nr;
	const struct cgperf_group *iterators[17];
};

void cgperf_merge_start(struct cgperf_merge *merge, const struct cgperf_view *view,
			struct kernfs_node *kn);
const struct cgperf_group *cgperf_merge_next(struct cgperf_merge *merge);
void cgperf_merge_events(const struct cgperf_merge *merge, unsigned long *events);

#define cgperf_merge_for_each(group, merge) \
	for ((group) = cgperf_merge_next(merge); (group); (group) = cgperf_merge_next(merge))

#endif /* CGPERF_MERGE_H */
