// SPDX-License-Identifier: GPL-2.0
/* The module's tree and merge, against a scan of every group. */
#include "shim/world.h"

#define SEEDS	600

static void tree_lists_each_cgroups_groups_by_age(void **state)
{
	for (unsigned int seed = 0; seed < SEEDS; seed++) {
		make_world(seed, MAX_GROUPS);
		for (unsigned int i = 0; i < world.nr_cgroups; i++) {
			u64 id = i ? world.cgroups[i].id : CGPERF_SYSTEM_WIDE;
			const struct cgperf_group *found = oldest_group(&world.tree, id);

			for_each_group(group) {
				if (group->cgroup_id != id)
					continue;
				expect(found == group);
				found = younger_group(group);
			}
			expect(!found);
		}
	}
}

/* Returns how many iterators it took. */
static unsigned int check_merge(struct kernfs_node *kn)
{
	DECLARE_EVENT_SET(expected) = {};
	struct cgperf_merge merge;
	unsigned int iterators;
	DECLARE_EVENT_SET(events);

	cgperf_merge_start(&merge, &world.view, kn);
	iterators = merge.nr;
	cgperf_merge_events(&merge, events);
	for_each_group(group) {
		if (!applies(group, kn))
			continue;
		expect(cgperf_merge_next(&merge) == group);
		for (unsigned int m = 0; m < group->attr->nr_members; m++)
			__set_bit(group->attr->members[m].id, expected);
	}
	expect(!cgperf_merge_next(&merge));
	expect(!memcmp(events, expected, sizeof(events)));
	return iterators;
}

static void merge_visits_the_covering_groups_oldest_first(void **state)
{
	unsigned int full = 0;

	for (unsigned int seed = 0; seed < SEEDS; seed++) {
		make_world(seed, MAX_GROUPS);
		for (unsigned int i = 0; i < world.nr_cgroups; i++)
			full += check_merge(&world.cgroups[i]) == 17;
	}
	assert_true(full > 100);
}

/* A full table and the timer's queue both keep only the anchor. */
static void anchor_has_the_same_merge(void **state)
{
	for (unsigned int seed = 0; seed < SEEDS; seed++) {
		struct cgperf_merge merge, again;
		const struct cgperf_group *group;

		make_world(seed, MAX_GROUPS / 4);
		cgperf_merge_start(&merge, &world.view, &world.cgroups[world.nr_cgroups - 1]);
		cgperf_merge_start(&again, &world.view, merge.anchor);
		do {
			group = cgperf_merge_next(&merge);
			expect(cgperf_merge_next(&again) == group);
		} while (group);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tree_lists_each_cgroups_groups_by_age),
		cmocka_unit_test(merge_visits_the_covering_groups_oldest_first),
		cmocka_unit_test(anchor_has_the_same_merge),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
