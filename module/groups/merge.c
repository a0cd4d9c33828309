// SPDX-License-Identifier: GPL-2.0
/*
 * The merge: the groups of a cgroup, of its ancestors and of the whole system,
 * oldest first. Any context.
 */
#include <linux/kernel.h>

#include "base/compat.h"
#include "groups/merge.h"

static void add_iterator(struct cgperf_merge *merge, u64 cgroup_id)
{
	const struct cgperf_group *first = cgperf_tree_first(merge->view->tree, cgroup_id);

	if (!first)
		return;
	if (!merge->nr)
		merge->anchor = first->kn;
	merge->iterators[merge->nr++] = first;
}

/* @kn is the cgroup's directory. NULL stands for the root. */
void cgperf_merge_start(struct cgperf_merge *merge, const struct cgperf_view *view,
			struct kernfs_node *kn)
{
	BUILD_BUG_ON(ARRAY_SIZE(merge->iterators) != CGPERF_MAX_NESTING + 1);

	merge->view = view;
	merge->anchor = NULL;
	merge->nr = 0;

	/* Attach refuses a path with more, so the bound never hides a group. */
	for (; kn && merge->nr < CGPERF_MAX_NESTING; kn = cgperf_kn_parent(kn))
		add_iterator(merge, kn->id);
	add_iterator(merge, CGPERF_SYSTEM_WIDE);
}

/* With 17 at most, and nearly always one or two, a scan beats a heap. */
static const struct cgperf_group *take_oldest(struct cgperf_merge *merge)
{
	const struct cgperf_group **oldest = &merge->iterators[0];
	const struct cgperf_group *group;

	for (unsigned int i = 1; i < merge->nr; i++)
		if (merge->iterators[i]->index < (*oldest)->index)
			oldest = &merge->iterators[i];

	group = *oldest;
	*oldest = cgperf_tree_next(group);
	if (!*oldest)
		*oldest = merge->iterators[--merge->nr];
	return group;
}

static bool in_view(const struct cgperf_view *view, const struct cgperf_group_attr *attr)
{
	for (unsigned int i = 0; i < attr->nr_members; i++)
		if (test_bit(attr->members[i].id, view->unsupported))
			return false;
	return test_bit(view->cpu, attr->cpus);
}

const struct cgperf_group *cgperf_merge_next(struct cgperf_merge *merge)
{
	while (merge->nr) {
		const struct cgperf_group *group = take_oldest(merge);

		if (in_view(merge->view, group->attr))
			return group;
	}
	return NULL;
}

/* Every event that some group of @merge wants. */
void cgperf_merge_events(const struct cgperf_merge *merge, unsigned long *events)
{
	struct cgperf_merge walk = *merge;
	const struct cgperf_group *group;

	bitmap_zero(events, CGPERF_MAX_EVENTS);
	cgperf_merge_for_each(group, &walk)
		for (unsigned int i = 0; i < group->attr->nr_members; i++)
			__set_bit(group->attr->members[i].id, events);
}
