// SPDX-License-Identifier: GPL-2.0
/*
 * The one rule for counting: a group counts while its cgroup or a descendant runs and
 * all its counters are on. So an owner's slots go to each group of its cgroup's merge.
 */
#include "base/locks.h"
#include "count/credit.h"

/*
 * One owner's slots, summed by event. Most groups are a single event, and an owner whose
 * groups take turns has many slots, so this saves a pass over them for each group.
 * It is under cgperf_count_lock, and all zeros between owners.
 */
static struct {
	u64 running, count;
} sums[CGPERF_MAX_EVENTS];

/* The place of event @id in the plan of @slot, which must have it. */
static unsigned int index_of(const struct cgperf_slot *slot, unsigned int id)
{
	unsigned int i = 0;

	while (slot->plan->counters[i]->id != id)
		i++;
	return i;
}

static void credit_slot(u64 *values, const struct cgperf_group_attr *attr,
			const struct cgperf_slot *slot, bool idle)
{
	const struct cgperf_member *members = attr->members;

	values[CGPERF_ENABLED] += slot->time;
	for (unsigned int i = 0; i < attr->nr_members; i++)
		if (!test_bit(members[i].id, slot->plan->set) ||
		    cgperf_stood_still(slot, index_of(slot, members[i].id)))
			return;

	values[CGPERF_RUNNING] += slot->time;
	for (unsigned int i = 0; i < attr->nr_members; i++)
		if (!idle || !members[i].exclude_idle)
			values[CGPERF_COUNTS + i] += slot->counts[index_of(slot, members[i].id)];
}

/* @time is that of all the owner's slots, which are in sums[]. */
static void credit_group(u64 *values, const struct cgperf_group_attr *attr,
			 const struct cgperf_owner *owner, u64 time)
{
	bool idle = owner->key == CGPERF_IDLE;

	if (attr->nr_members == 1 && !idle) {
		values[CGPERF_ENABLED] += time;
		values[CGPERF_RUNNING] += sums[attr->members->id].running;
		values[CGPERF_COUNTS] += sums[attr->members->id].count;
		return;
	}
	for (const struct cgperf_slot *slot = owner->slots; slot; slot = slot->next)
		credit_slot(values, attr, slot, idle);
}

/* Add the owner's slots to sums[] if @sign is 1, and take them out again if it is -1. */
static u64 sum_slots(const struct cgperf_owner *owner, s64 sign)
{
	u64 time = 0;

	for (const struct cgperf_slot *slot = owner->slots; slot; slot = slot->next) {
		time += slot->time;
		for (unsigned int i = 0; i < slot->plan->nr; i++) {
			unsigned int id = slot->plan->counters[i]->id;

			sums[id].running += cgperf_stood_still(slot, i) ? 0 : sign * slot->time;
			sums[id].count += sign * slot->counts[i];
		}
	}
	return time;
}

/*
 * The row that @owner's counts go to; NULL if it has none, and only names a cgroup. What
 * is known of its waits is credited to the same cgroup.
 */
static struct cgperf_row *row_for(struct cgperf_target *target, unsigned int cpu,
				  const struct cgperf_owner *owner)
{
	struct cgperf_row_key key = { .target = target, .cpu = CGPERF_ALL_CPUS };
	struct cgperf_ledger *ledger = target->attach->ledger;
	u32 breakdown = target->attach->breakdown;
	struct cgperf_cgroup *cgroup = target->cgroup;
	struct cgperf_row *row = NULL;

	if (breakdown & CGPERF_BREAKDOWN_CGROUP)
		cgroup = cgperf_cgroups_resolve(ledger, cgroup, owner->kn);
	if (!owner->slots)
		return NULL;

	if (breakdown & CGPERF_BREAKDOWN_CPU)
		key.cpu = cpu;
	if (breakdown & CGPERF_BREAKDOWN_THREAD && cgroup && owner->thread)
		key.thread = cgperf_threads_resolve(ledger, owner->thread);
	if (breakdown && cgroup && !IS_ERR(key.thread))
		row = cgperf_row_get(ledger, cgroup, &key);

	if (!row) {
		cgroup = target->cgroup;
		row = target->fallback;
	} else if (breakdown & CGPERF_BREAKDOWN_WAITS && owner->waits) {
		cgperf_waits_credit(target, cgroup, owner->waits);
	}
	cgperf_row_changed(cgroup, row);
	return row;
}

static void credit_list(const struct cgperf_group_list *list, const struct cgperf_view *view,
			const struct cgperf_owner *owner, u64 time)
{
	unsigned int nr_values = list->target->attach->nr_values;
	struct cgperf_row *row = NULL;

	for (unsigned int i = 0; i < list->nr; i++) {
		const struct cgperf_group_attr *attr = &list->groups[i];

		if (!cgperf_in_view(view, attr))
			continue;
		row = row ?: row_for(list->target, view->cpu, owner);
		if (!row)
			return;
		credit_group(row->values + attr->offset, attr, owner, time);
		if (owner->key == CGPERF_IDLE && row->has_idle)
			credit_group(row->values + nr_values + attr->offset, attr, owner, time);
	}
}

void cgperf_credit_owner(const struct cgperf_table *table, const struct cgperf_owner *owner)
{
	const struct cgperf_group_list *list;
	struct cgperf_merge merge;
	u64 time;

	lockdep_assert_held(&cgperf_count_lock);

	time = sum_slots(owner, 1);
	cgperf_merge_start(&merge, table->view.tree, owner->kn);
	cgperf_merge_for_each(list, &merge)
		credit_list(list, &table->view, owner, time);
	sum_slots(owner, -1);
}
