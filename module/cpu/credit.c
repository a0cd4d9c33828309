// SPDX-License-Identifier: GPL-2.0
/*
 * The one rule for counting: a group counts while its cgroup or a descendant runs
 * and all its counters are on. So a slot goes to each group of its cgroup's merge.
 */
#include "base/locks.h"
#include "cpu/credit.h"

static DEFINE_RAW_SPINLOCK(spill_lock);

/*
 * No turns are taken in idle, so its time would all go to whichever group was
 * left on, and skew the scaling. It gives just enough to show who was enabled.
 */
static u64 time_for(const struct cgperf_group_attr *attr, const struct cgperf_slot *slot)
{
	if (slot->owner.id == CGPERF_IDLE && slot->plan->partial && attr->nr_hardware &&
	    !attr->pinned)
		return min_t(u64, slot->time, 1);
	return slot->time;
}

static void credit_group(u64 *row, const struct cgperf_group_attr *attr,
			 const struct cgperf_slot *slot)
{
	const struct cgperf_member *members = attr->members;
	const unsigned long *charged = slot->plan->set;
	u64 *values = row + attr->offset, time = time_for(attr, slot);

	values[CGPERF_ENABLED] += time;
	for (unsigned int i = 0; i < attr->nr_members; i++)
		if (!test_bit(members[i].id, charged))
			return;

	values[CGPERF_RUNNING] += time;
	for (unsigned int i = 0; i < attr->nr_members; i++)
		if (slot->owner.id != CGPERF_IDLE || !members[i].exclude_idle)
			values[CGPERF_COUNTS + i] +=
				slot->counts[bitmap_weight(charged, members[i].id)];
}

/* The row that @slot goes to; NULL if it only names a cgroup. */
static struct cgperf_row *row_for(struct cgperf_target *target, unsigned int cpu,
				  const struct cgperf_slot *slot)
{
	struct cgperf_row_key key = { .target = target, .cpu = CGPERF_ALL_CPUS };
	struct cgperf_ledger *ledger = target->attach->ledger;
	u32 breakdown = target->attach->breakdown;
	struct cgperf_cgroup *cgroup = target->cgroup;

	if (breakdown & CGPERF_BREAKDOWN_CGROUP)
		cgroup = cgperf_cgroups_resolve(ledger, cgroup, slot->owner.kn);
	if (slot->plan == &cgperf_empty_plan)
		return NULL;
	if (!breakdown || !cgroup)
		return target->fallback;

	if (breakdown & CGPERF_BREAKDOWN_CPU)
		key.cpu = cpu;
	if (breakdown & CGPERF_BREAKDOWN_THREAD) {
		key.thread = cgperf_threads_resolve(ledger, slot->owner.thread);
		if (IS_ERR(key.thread))
			return target->fallback;
	}
	return cgperf_row_get(ledger, cgroup, &key) ?: target->fallback;
}

void cgperf_credit_slot(const struct cgperf_table *table, const struct cgperf_slot *slot)
{
	const struct cgperf_target *target = NULL;
	struct cgperf_row *row = NULL;
	const struct cgperf_group *group;
	struct cgperf_merge merge;

	lockdep_assert_held(&cgperf_count_lock);

	cgperf_merge_start(&merge, &table->view, slot->owner.kn);
	cgperf_merge_for_each(group, &merge) {
		/* A target's groups are next to each other in age. */
		if (group->target != target)
			row = row_for(group->target, table->view.cpu, slot);
		target = group->target;
		if (row)
			credit_group(row->values, group->attr, slot);
	}
}

/* At a switch: the table is full, so credit its spare slot to the targets directly. */
void cgperf_spill(struct cgperf_table *table)
{
	const struct cgperf_slot *slot = table->spare_slot;
	const struct cgperf_group *group;
	struct cgperf_merge merge;

	lockdep_assert_irqs_disabled();

	cgperf_merge_start(&merge, &table->view, slot->owner.kn);
	raw_spin_lock(&spill_lock);
	cgperf_merge_for_each(group, &merge)
		credit_group(cgperf_target_spill(group->target, table->side), group->attr, slot);
	raw_spin_unlock(&spill_lock);
	table->spilled = true;
}

static void take_spill(struct cgperf_target *target, unsigned int side)
{
	const struct cgperf_attach *attach = target->attach;
	u64 *spill = cgperf_target_spill(target, side);

	if (!memchr_inv(spill, 0, attach->nr_values * sizeof(*spill)))
		return;
	cgperf_row_add(target->fallback, spill);
	memset(spill, 0, attach->nr_values * sizeof(*spill));
	/* With no breakdown there is one row anyway, and no detail to lose. */
	attach->ledger->slots_full += !!attach->breakdown;
}

/* No CPU is on @side any more, so this needs no spill_lock. */
void cgperf_credit_spills(struct cgperf_ledger *ledger, unsigned int side)
{
	struct cgperf_target *target;

	cgperf_for_each_target(target, ledger) {
		take_spill(target, side);
		cond_resched();
	}
}
