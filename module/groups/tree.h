/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_TREE_H
#define CGPERF_TREE_H

#include <linux/bitmap.h>
#include <linux/cgperf.h>

#include "base/util.h"

struct cgperf_target;
struct kernfs_node;

/* A set of events, or of one CPU's counters for them, by event id. */
#define DECLARE_EVENT_SET(name)	DECLARE_BITMAP(name, CGPERF_MAX_EVENTS)

/* The key of system-wide groups, and of the root cgroup's. */
#define CGPERF_SYSTEM_WIDE	0

struct cgperf_member {
	u16 id;
	bool hardware;
	bool exclude_idle;
};

/* What a group counts. Every cgroup of one attach request shares it. */
struct cgperf_group_attr {
	const unsigned long *cpus;
	const struct cgperf_member *members;
	u16 nr_members;
	u16 nr_hardware;
	u16 offset;			/* of its values, in a row */
	bool pinned;
};

/* Events that count together or not at all, on a cgroup and its descendants. */
struct cgperf_group {
	struct rb_node node;
	u64 cgroup_id;
	u64 index;			/* the lower, the older */
	const struct cgperf_group_attr *attr;
	struct cgperf_target *target;
	struct kernfs_node *kn;		/* NULL if system-wide; its session holds it */
};

/* Never changed once a CPU can see it: a walk beside a rebalance can go astray. */
struct cgperf_tree {
	struct rb_root groups;
	int depth;			/* no cgroup below this level has groups */
	u32 breakdowns;			/* those that any target asks for */
};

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

void cgperf_tree_insert(struct cgperf_tree *tree, struct cgperf_group *group);
void cgperf_merge_start(struct cgperf_merge *merge, const struct cgperf_view *view,
			struct kernfs_node *kn);
const struct cgperf_group *cgperf_merge_next(struct cgperf_merge *merge);
void cgperf_merge_events(const struct cgperf_merge *merge, unsigned long *events);

#define cgperf_merge_for_each(group, merge) \
	for ((group) = cgperf_merge_next(merge); (group); (group) = cgperf_merge_next(merge))

#endif /* CGPERF_TREE_H */
