/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_TREE_H
#define CGPERF_TREE_H

#include <linux/bitmap.h>
#include <linux/cgperf.h>

#include "base/util.h"

struct cgperf_demand;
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
	bool is_wait;			/* for a CPU */
	u8 fixed_counter;		/* a bit for the counter kept for this event, if any */
};

/* Events that count together or not at all. Every cgroup of one attach request shares it. */
struct cgperf_group_attr {
	const unsigned long *cpus;
	const struct cgperf_member *members;
	u16 nr_members;
	u16 nr_hardware;
	u16 offset;			/* of its values, in a row */
	bool pinned;
	bool by_thread;
	bool rationed;			/* it has hardware events, and a limit of overhead */

	/* Used only while a tree's demands are made. */
	struct rb_node link;
	struct cgperf_group_attr *same_as;
	u64 listed_in;			/* the last pass that listed the group */
};

/* The groups that one request put on one cgroup. They are next to each other in age. */
struct cgperf_group_list {
	struct rb_node node;
	u64 cgroup_id;
	u64 index;			/* the lower, the older */
	struct cgperf_group_attr *groups;
	unsigned int nr;
	/* Only a cgroup's oldest list has these three. */
	u32 spill_at;			/* in the tree's spills */
	const struct cgperf_demand *demand;
	const struct cgperf_demand *distinct;	/* like @demand, without the ancestors' groups */
	struct cgperf_target *target;
	struct kernfs_node *kn;		/* NULL if system-wide; its session holds it */
};

/* Never changed once a CPU can see it: a walk beside a rebalance can go astray. */
struct cgperf_tree {
	struct rb_root groups;
	struct rb_root demands;
	int depth;			/* no cgroup below this level has groups */
	u32 breakdowns;			/* those that any target asks for */
	u32 max_overhead;		/* the highest that any session has set */
	u32 turn_factor;		/* the lowest of those that count hardware events */
	u64 serial;			/* from 1, never reused */
	size_t nr_spills;		/* for each side */
	atomic64_t *spills;		/* the one thing that CPUs write: see count/spill.c */
};

/* One CPU's view of the tree, which hides the groups that cannot count there. */
struct cgperf_view {
	const struct cgperf_tree *tree;
	unsigned int cpu;
	const unsigned long *unsupported;	/* events of another kind of core */
	bool resting;			/* hide the rationed groups too */
};

/* A walk over the groups that cover one cgroup. */
struct cgperf_merge {
	unsigned int nr;
	const struct cgperf_group_list *iterators[17];
};

void cgperf_tree_insert(struct cgperf_tree *tree, struct cgperf_group_list *list);
const struct cgperf_group_list *cgperf_tree_nearest(const struct cgperf_tree *tree,
						    struct kernfs_node *kn);
void cgperf_merge_start(struct cgperf_merge *merge, const struct cgperf_tree *tree,
			struct kernfs_node *kn);
const struct cgperf_group_list *cgperf_merge_next(struct cgperf_merge *merge);

static inline bool cgperf_in_view(const struct cgperf_view *view,
				  const struct cgperf_group_attr *attr)
{
	for (unsigned int i = 0; i < attr->nr_members; i++)
		if (test_bit(attr->members[i].id, view->unsupported))
			return false;
	return test_bit(view->cpu, attr->cpus) && !(view->resting && attr->rationed);
}

/* Add the group's events to @events, if it is in @view. */
static inline void cgperf_group_events(const struct cgperf_group_attr *attr,
				       const struct cgperf_view *view, unsigned long *events)
{
	if (!cgperf_in_view(view, attr))
		return;
	for (unsigned int i = 0; i < attr->nr_members; i++)
		__set_bit(attr->members[i].id, events);
}

#define cgperf_list_of(rb)	rb_entry_safe(rb, struct cgperf_group_list, node)

#define cgperf_for_each_list(list, tree) \
	for ((list) = cgperf_list_of(rb_first(&(tree)->groups)); (list); \
	     (list) = cgperf_list_of(rb_next(&(list)->node)))

#define cgperf_merge_for_each(list, merge) \
	for ((list) = cgperf_merge_next(merge); (list); (list) = cgperf_merge_next(merge))

#endif /* CGPERF_TREE_H */
