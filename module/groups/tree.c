// SPDX-License-Identifier: GPL-2.0
/* The group tree: every counting group, by cgroup id and then by age. */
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
const struct cgperf_group *cgperf_tree_first(const struct cgperf_tree *tree, u64 cgroup_id)
{
	struct rb_node *node = rb_find_first(&cgroup_id, &tree->groups, compare_cgroup);

	return node ? to_group(node) : NULL;
}

/* The next younger group on the same cgroup, or NULL. */
const struct cgperf_group *cgperf_tree_next(const struct cgperf_group *group)
{
	struct rb_node *node = rb_next(&group->node);

	if (!node || to_group(node)->cgroup_id != group->cgroup_id)
		return NULL;
	return to_group(node);
}
