// SPDX-License-Identifier: GPL-2.0
/*
 * When a CPU's table is full, the switch adds each slice to the spills of the cgroups that
 * have groups on the owner's path. The drain then hands those to the targets.
 *
 * A cgroup's spill has one place for each distinct group on it, so further sessions with the
 * same events cost the switch nothing. All CPUs share the spills, and add to them atomically.
 * There is a set for each side, so the drain never reads one that is being written.
 */
#include "base/alloc.h"
#include "base/locks.h"
#include "count/spill.h"

static unsigned int nr_values(const struct cgperf_demand *groups)
{
	unsigned int nr = 0;

	for (unsigned int i = 0; i < groups->nr; i++)
		nr += CGPERF_COUNTS + groups->groups[i]->nr_members;
	return nr;
}

/* For a tree that has its demands, and that no CPU sees yet. */
int cgperf_spills_make(struct cgperf_tree *tree, gfp_t gfp)
{
	struct cgperf_group_list *list;

	cgperf_for_each_list(list, tree) {
		if (!list->distinct)
			continue;
		/* The idle task's spill is the first, since only system-wide groups cover it. */
		if (!list->kn)
			tree->nr_spills = nr_values(list->distinct);
		list->spill_at = tree->nr_spills;
		tree->nr_spills += nr_values(list->distinct);
		cond_resched();
	}
	if (!tree->nr_spills)
		return 0;
	tree->spills = cgperf_zalloc(2 * tree->nr_spills * sizeof(*tree->spills), gfp);
	return tree->spills ? 0 : -ENOMEM;
}

void cgperf_spills_free(struct cgperf_tree *tree)
{
	if (tree->spills)
		cgperf_free(tree->spills, 2 * tree->nr_spills * sizeof(*tree->spills));
}

static atomic64_t *spill_of(const struct cgperf_table *table,
			    const struct cgperf_group_list *oldest, bool idle)
{
	const struct cgperf_tree *tree = table->view.tree;

	return tree->spills + table->side * tree->nr_spills + (idle ? 0 : oldest->spill_at);
}

static void spill_group(atomic64_t *values, const struct cgperf_group_attr *attr,
			const struct cgperf_table *table)
{
	const struct cgperf_slot *slot = table->spare_slot;

	atomic64_add(slot->time, &values[CGPERF_ENABLED]);
	for (unsigned int i = 0; i < attr->nr_members; i++)
		if (!test_bit(attr->members[i].id, slot->plan->set) ||
		    cgperf_stood_still(slot, table->spare_index[attr->members[i].id]))
			return;

	atomic64_add(slot->time, &values[CGPERF_RUNNING]);
	for (unsigned int i = 0; i < attr->nr_members; i++)
		atomic64_add(slot->counts[table->spare_index[attr->members[i].id]],
			     &values[CGPERF_COUNTS + i]);
}

/* At a switch: the slice of @owner was counted in the table's spare slot. */
void cgperf_spill(struct cgperf_table *table, const struct cgperf_owner *owner)
{
	const struct cgperf_plan *plan = table->spare_slot->plan;
	struct cgperf_merge merge;

	lockdep_assert_irqs_disabled();

	for (unsigned int i = 0; i < plan->nr; i++)
		table->spare_index[plan->counters[i]->id] = i;

	/* At its start, a merge has the oldest list of each cgroup on the path. */
	cgperf_merge_start(&merge, table->view.tree, owner->kn);
	for (unsigned int level = 0; level < merge.nr; level++) {
		const struct cgperf_group_list *oldest = merge.iterators[level];
		atomic64_t *values = spill_of(table, oldest, owner->key == CGPERF_IDLE);

		for (unsigned int i = 0; i < oldest->distinct->nr; i++) {
			const struct cgperf_group_attr *attr = oldest->distinct->groups[i];

			if (cgperf_in_view(&table->view, attr))
				spill_group(values, attr, table);
			values += CGPERF_COUNTS + attr->nr_members;
		}
	}
	table->spilled = true;
}

/* A place in a cgroup's spill. */
struct cursor {
	unsigned int group, offset;
};

/* Go round to the group that equals @attr. Groups mostly come in order, so that is near. */
static void seek(struct cursor *at, const struct cgperf_demand *distinct,
		 const struct cgperf_group_attr *attr)
{
	while (cgperf_compare_groups(distinct->groups[at->group], attr)) {
		at->offset += CGPERF_COUNTS + distinct->groups[at->group]->nr_members;
		if (++at->group == distinct->nr)
			*at = (struct cursor){};
	}
}

static void credit_group(u64 *values, const struct cgperf_group_attr *attr, const atomic64_t *spill,
			 bool idle)
{
	for (unsigned int i = 0; i < CGPERF_COUNTS + attr->nr_members; i++)
		if (!idle || i < CGPERF_COUNTS || !attr->members[i - CGPERF_COUNTS].exclude_idle)
			values[attr->offset + i] += atomic64_read(&spill[i]);
}

static void credit_list(const struct cgperf_group_list *list, const struct cgperf_demand *distinct,
			const atomic64_t *spill, bool idle)
{
	const struct cgperf_target *target = list->target;
	struct cgperf_row *row = target->fallback;
	struct cursor at = {};
	bool any = false;

	for (unsigned int i = 0; i < list->nr; i++) {
		const struct cgperf_group_attr *attr = &list->groups[i];
		const atomic64_t *values;

		seek(&at, distinct, attr);
		values = spill + at.offset;
		any |= !!memchr_inv(values, 0, (CGPERF_COUNTS + attr->nr_members) * sizeof(u64));
		credit_group(row->values, attr, values, idle);
		if (idle && row->has_idle)
			credit_group(row->values + target->attach->nr_values, attr, values, true);
	}
	if (!any)
		return;
	cgperf_row_changed(target->cgroup, row);
	/* With no breakdown there is one row anyway, and no detail to lose. */
	target->attach->ledger->slots_full += !!target->attach->breakdown;
}

/* Empty the spills of all CPUs' retired tables, of which @table is one. */
void cgperf_spills_credit(const struct cgperf_table *table)
{
	const struct cgperf_tree *tree = table->view.tree;
	const struct cgperf_group_list *list, *oldest = NULL;

	lockdep_assert_held(&cgperf_count_lock);

	cgperf_for_each_list(list, tree) {
		oldest = list->distinct ? list : oldest;
		credit_list(list, oldest->distinct, spill_of(table, oldest, false), false);
		if (!list->kn)
			credit_list(list, oldest->distinct, spill_of(table, oldest, true), true);
		cond_resched();
	}
	memset(spill_of(table, NULL, true), 0, tree->nr_spills * sizeof(*tree->spills));
}
