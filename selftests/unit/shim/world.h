/* SPDX-License-Identifier: GPL-2.0 */
/* Seeded, random cgroups and groups, in the module's own tree. */
#ifndef WORLD_H
#define WORLD_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <kernel.h>
#include <cmocka.h>

#include "groups/tree.c"
#include "groups/demand.c"

#define MAX_CGROUPS	60
#define MAX_GROUPS	120
#define MAX_MEMBERS	5
/* Hardware events come first. Ids are spread over a set's words. */
#define NR_HARDWARE	12
#define NR_EVENTS	15
#define EVENT_ID(n)	((n) * 36)

static struct world {
	unsigned int seed, random;
	unsigned int nr_cgroups, nr_groups;
	struct kernfs_node cgroups[MAX_CGROUPS];	/* the first is the root */
	struct cgperf_group_list groups[MAX_GROUPS];		/* oldest first */
	struct cgperf_group_attr attrs[MAX_GROUPS];
	struct cgperf_member members[MAX_GROUPS][MAX_MEMBERS];
	unsigned long cpus[MAX_GROUPS];
	DECLARE_EVENT_SET(unsupported);
	struct cgperf_tree tree;
	struct cgperf_view view;
} world;

#define expect(condition) \
	do { if (!(condition)) fail_msg("seed %u: %s", world.seed, #condition); } while (0)

static inline unsigned int below(unsigned int bound)
{
	return rand_r(&world.random) % bound;
}

static inline bool covers(const struct cgperf_group_list *group, const struct kernfs_node *kn)
{
	while (kn && kn != group->kn)
		kn = kn->parent;
	return kn == group->kn;
}

/* The most cgroups with groups that any path has. */
static inline unsigned int nesting(void)
{
	bool has_groups[MAX_CGROUPS] = {};
	unsigned int most = 0;

	for (unsigned int i = 0; i < world.nr_groups; i++)
		if (world.groups[i].kn)
			has_groups[world.groups[i].kn - world.cgroups] = true;
	for (unsigned int i = 0; i < world.nr_cgroups; i++) {
		unsigned int nr = 0;

		for (struct kernfs_node *kn = &world.cgroups[i]; kn; kn = kn->parent)
			nr += has_groups[kn - world.cgroups];
		most = nr > most ? nr : most;
	}
	return most;
}

static inline void make_attr(unsigned int i)
{
	struct cgperf_group_attr *attr = &world.attrs[i];

	world.cpus[i] = below(8) ? 3 : 1 + below(2);
	*attr = (struct cgperf_group_attr){
		.cpus = &world.cpus[i],
		.members = world.members[i],
		.nr_members = 1 + below(MAX_MEMBERS),
		.pinned = !below(8),
	};
	for (unsigned int m = 0; m < attr->nr_members; m++) {
		unsigned int event = below(NR_EVENTS);

		world.members[i][m].id = EVENT_ID(event);
		world.members[i][m].hardware = event < NR_HARDWARE;
		attr->nr_hardware += event < NR_HARDWARE;
	}
}

static inline void make_group(u64 index)
{
	unsigned int i = world.nr_groups++, cgroup = below(world.nr_cgroups);

	make_attr(i);
	/* Several sessions often ask for the same. */
	if (i && !below(3))
		world.attrs[i] = world.attrs[below(i)];
	world.attrs[i].by_thread = !below(20);
	world.groups[i] = (struct cgperf_group_list){
		.cgroup_id = cgroup ? world.cgroups[cgroup].id : CGPERF_SYSTEM_WIDE,
		.index = index,
		.groups = &world.attrs[i],
		.nr = 1,
		.kn = cgroup ? &world.cgroups[cgroup] : NULL,
	};
	if (nesting() > CGPERF_MAX_NESTING)
		world.nr_groups--;
}

/* Ids and indexes pass 32 bits, and the groups go into the tree in no order. */
static inline void make_world(unsigned int seed, unsigned int max_groups)
{
	unsigned int reach, first;
	u64 index = 0;

	cgperf_demands_free(&world.tree);
	world = (struct world){ .seed = seed, .random = seed };
	world.nr_cgroups = 1 + below(MAX_CGROUPS);
	reach = 1 + below(below(2) ? 2 : MAX_CGROUPS);
	world.cgroups[0].id = 1;
	for (unsigned int i = 1; i < world.nr_cgroups; i++) {
		world.cgroups[i].id = world.cgroups[i - 1].id + ((u64)1 << below(34));
		world.cgroups[i].parent = &world.cgroups[i - 1 - below(i < reach ? i : reach)];
	}
	for (unsigned int n = below(max_groups + 1); n; n--)
		make_group(index += (u64)1 << below(34));

	first = below(MAX_GROUPS);
	for (unsigned int n = 0; n < MAX_GROUPS; n++) {
		unsigned int i = (first + n * 49) % MAX_GROUPS;

		if (i < world.nr_groups)
			cgperf_tree_insert(&world.tree, &world.groups[i]);
	}
	expect(!cgperf_demands_make(&world.tree, 0));
	if (!below(4))
		__set_bit(EVENT_ID(below(NR_HARDWARE)), world.unsupported);
	world.view = (struct cgperf_view){ &world.tree, below(2), world.unsupported, false };
}

/* The model of the merge: whether the group counts for @kn on the view's CPU. */
static inline bool applies(const struct cgperf_group_list *group, const struct kernfs_node *kn)
{
	for (unsigned int m = 0; m < group->groups->nr_members; m++)
		if (test_bit(group->groups->members[m].id, world.unsupported))
			return false;
	return covers(group, kn) && test_bit(world.view.cpu, group->groups->cpus);
}

static inline const struct cgperf_demand *demand_for(struct kernfs_node *kn)
{
	const struct cgperf_group_list *nearest = cgperf_tree_nearest(&world.tree, kn);

	return nearest ? nearest->demand : &cgperf_no_demand;
}

#define for_each_group(group) \
	for (const struct cgperf_group_list *group = world.groups; \
	     group < world.groups + world.nr_groups; group++)

#endif
