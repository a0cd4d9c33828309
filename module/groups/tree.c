// SPDX-License-Identifier: GPL-2.0
/*
 * The group tree holds every counting group, ordered by cgroup id and then by age.
 * The merge walks it for one cgroup: it yields the groups of that cgroup, of its
 * ancestors and of the whole system, oldest first. It can run in any context.
 */
#include <linux/kernel.h>

#include "base/compat.h"
#include "groups/tree.h"

#define to_group(rb)	rb_entry(rb, struct cgperf_group, node)

static bool group_less(struct rb_node *left, const struct rb_node *right)
{
	const struct cgperf_group *a = to_group(left), *b = to_group(right);

	if (a->cgroup_id != b->cgroup_id)
		return a->cgroup_id < b->cgroup_id;
	return a->index < b->index;
}

static int compare_cgroup(const void *key, const struct rb_node *node)
{
	return cgperf_compare(*(const u64 *)key, to_group(node)->cgroup_id);
}

void cgperf_tree_insert(struct cgperf_tree *tree, struct cgperf_group *group)
{
	rb_add(&group->node, &tree->groups, group_less);
}

/* The oldest group on exactly this cgroup, or NULL. */
static const struct cgperf_group *oldest_group(const struct cgperf_tree *tree, u64 cgroup_id)
{
	struct rb_node *node = rb_find_first(&cgroup_id, &tree->groups, compare_cgroup);

	return node ? to_group(node) : NULL;
}

/* The next younger group on the same cgroup, or NULL. */
static const struct cgperf_group *younger_group(const struct cgperf_group *group)
{
	struct rb_node *node = rb_next(&group->node);

	if (!node || to_group(node)->cgroup_id != group->cgroup_id)
		return NULL;
	return to_group(node);
}

static void add_iterator(struct cgperf_merge *merge, u64 cgroup_id)
{
	const struct cgperf_group *first = oldest_group(merge->view->tree, cgroup_id);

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
	*oldest = younger_group(group);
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
