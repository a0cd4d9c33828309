// SPDX-License-Identifier: GPL-2.0
/*
 * The group tree holds every counting group, ordered by cgroup id and then by age.
 * The merge walks it for one cgroup: it yields the groups of that cgroup, of its
 * ancestors and of the whole system, oldest first. It can run in any context.
 */
#include <linux/kernel.h>

#include "base/compat.h"
#include "groups/tree.h"

static bool list_less(struct rb_node *left, const struct rb_node *right)
{
	const struct cgperf_group_list *a = cgperf_list_of(left), *b = cgperf_list_of(right);

	if (a->cgroup_id != b->cgroup_id)
		return a->cgroup_id < b->cgroup_id;
	return a->index < b->index;
}

static int compare_cgroup(const void *key, const struct rb_node *node)
{
	return cgperf_compare(*(const u64 *)key, cgperf_list_of(node)->cgroup_id);
}

void cgperf_tree_insert(struct cgperf_tree *tree, struct cgperf_group_list *list)
{
	rb_add(&list->node, &tree->groups, list_less);
}

/* The oldest list on exactly this cgroup, or NULL. */
static const struct cgperf_group_list *oldest_list(const struct cgperf_tree *tree, u64 cgroup_id)
{
	return cgperf_list_of(rb_find_first(&cgroup_id, &tree->groups, compare_cgroup));
}

/* The next younger list on the same cgroup, or NULL. */
static const struct cgperf_group_list *younger_list(const struct cgperf_group_list *list)
{
	const struct cgperf_group_list *next = cgperf_list_of(rb_next(&list->node));

	return next && next->cgroup_id == list->cgroup_id ? next : NULL;
}

/* The oldest list of the nearest cgroup, from @kn upwards, that has any. */
const struct cgperf_group_list *cgperf_tree_nearest(const struct cgperf_tree *tree,
						    struct kernfs_node *kn)
{
	for (; kn; kn = cgperf_kn_parent(kn)) {
		const struct cgperf_group_list *list = oldest_list(tree, kn->id);

		if (list)
			return list;
	}
	return oldest_list(tree, CGPERF_SYSTEM_WIDE);
}

/* @kn is the cgroup's directory. NULL stands for the root. */
void cgperf_merge_start(struct cgperf_merge *merge, const struct cgperf_tree *tree,
			struct kernfs_node *kn)
{
	const struct cgperf_group_list *list = cgperf_tree_nearest(tree, kn);

	BUILD_BUG_ON(ARRAY_SIZE(merge->iterators) != CGPERF_MAX_NESTING + 1);

	/* Attach refuses a path with more, so the bound never hides a group. */
	for (merge->nr = 0; list && merge->nr < ARRAY_SIZE(merge->iterators);) {
		merge->iterators[merge->nr++] = list;
		list = list->kn ? cgperf_tree_nearest(tree, cgperf_kn_parent(list->kn)) : NULL;
	}
}

/* With 17 at most, and nearly always one or two, a scan beats a heap. */
const struct cgperf_group_list *cgperf_merge_next(struct cgperf_merge *merge)
{
	const struct cgperf_group_list **oldest = &merge->iterators[0];
	const struct cgperf_group_list *list;

	if (!merge->nr)
		return NULL;
	for (unsigned int i = 1; i < merge->nr; i++)
		if (merge->iterators[i]->index < (*oldest)->index)
			oldest = &merge->iterators[i];

	list = *oldest;
	*oldest = younger_list(list);
	if (!*oldest)
		*oldest = merge->iterators[--merge->nr];
	return list;
}
