// SPDX-License-Identifier: GPL-2.0
/* The module's tree, merge and demands, against a scan of every group. */
#include "shim/world.h"

#define SEEDS	600

static void tree_lists_each_cgroups_groups_by_age(void **state)
{
	for (unsigned int seed = 0; seed < SEEDS; seed++) {
		make_world(seed, MAX_GROUPS);
		for (unsigned int i = 0; i < world.nr_cgroups; i++) {
			u64 id = i ? world.cgroups[i].id : CGPERF_SYSTEM_WIDE;
			const struct cgperf_group_list *found = oldest_list(&world.tree, id);

			for_each_group(group) {
				if (group->cgroup_id != id)
					continue;
				expect(found == group);
				found = younger_list(group);
			}
			expect(!found);
		}
	}
}

/* Returns how many iterators it took. */
static unsigned int check_merge(struct kernfs_node *kn)
{
	struct cgperf_merge merge;
	unsigned int iterators;

	cgperf_merge_start(&merge, &world.tree, kn);
	iterators = merge.nr;
	for_each_group(group)
		if (covers(group, kn))
			expect(cgperf_merge_next(&merge) == group);
	expect(!cgperf_merge_next(&merge));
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

static bool ask_the_same(const struct cgperf_group_attr *a, const struct cgperf_group_attr *b)
{
	bool same = a->nr_members == b->nr_members && a->pinned == b->pinned && *a->cpus == *b->cpus;

	for (unsigned int m = 0; same && m < a->nr_members; m++)
		same = a->members[m].id == b->members[m].id;
	return same;
}

/* Returns how many repeats it leaves out. */
static unsigned int check_demand(struct kernfs_node *kn)
{
	const struct cgperf_demand *demand = demand_for(kn);
	unsigned int nr = 0, repeats = 0;
	DECLARE_EVENT_SET(expected) = {};
	DECLARE_EVENT_SET(events);
	bool by_thread = false;

	for_each_group(group) {
		unsigned int at = 0;

		if (!covers(group, kn))
			continue;
		while (at < nr && !ask_the_same(demand->groups[at], group->groups))
			at++;
		repeats += at < nr;
		if (at == nr)
			expect(nr < demand->nr && ask_the_same(demand->groups[nr++], group->groups));
		by_thread |= group->groups->by_thread;
		for (unsigned int m = 0; applies(group, kn) && m < group->groups->nr_members; m++)
			__set_bit(group->groups->members[m].id, expected);
	}
	expect(nr == demand->nr && by_thread == demand->by_thread);
	cgperf_demand_events(demand, &world.view, events);
	expect(!memcmp(events, expected, sizeof(events)));
	return repeats;
}

static void a_demand_is_the_merge_without_repeats(void **state)
{
	unsigned int repeats = 0;

	for (unsigned int seed = 0; seed < SEEDS; seed++) {
		make_world(seed, MAX_GROUPS);
		for (unsigned int i = 0; i < world.nr_cgroups; i++)
			repeats += check_demand(&world.cgroups[i]);
	}
	assert_true(repeats > 1000);
}

static void cgroups_that_want_the_same_share_a_demand(void **state)
{
	unsigned int shared = 0;

	for (unsigned int seed = 0; seed < SEEDS; seed++) {
		make_world(seed, MAX_GROUPS / 8);
		for_each_group(one) {
			for_each_group(other) {
				const struct cgperf_demand *a = demand_for(one->kn);
				const struct cgperf_demand *b = demand_for(other->kn);
				bool same = a->nr == b->nr && a->by_thread == b->by_thread;

				for (unsigned int i = 0; same && i < a->nr; i++)
					same = ask_the_same(a->groups[i], b->groups[i]);
				expect(same == (a == b) && same == (a->number == b->number));
				shared += same && one->kn != other->kn;
			}
		}
	}
	assert_true(shared > 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tree_lists_each_cgroups_groups_by_age),
		cmocka_unit_test(merge_visits_the_covering_groups_oldest_first),
		cmocka_unit_test(a_demand_is_the_merge_without_repeats),
		cmocka_unit_test(cgroups_that_want_the_same_share_a_demand),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
