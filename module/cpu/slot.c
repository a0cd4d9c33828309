// SPDX-License-Identifier: GPL-2.0
/* A CPU's table of slots and plans: memory that a switch can take without asking. */
#include <linux/irq_work.h>
#include <linux/kernfs.h>
#include <linux/log2.h>
#include <linux/pid.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "base/params.h"
#include "cpu/slot.h"
#include "pmu/counter.h"

const struct cgperf_plan cgperf_empty_plan;

static size_t plan_size(unsigned int nr_counters)
{
	return sizeof(struct cgperf_plan) + nr_counters * sizeof(struct cgperf_counter *);
}

static void *take_high(struct cgperf_table *table, size_t size)
{
	table->high -= size;
	return table->high;
}

/* Asks for a drain from half full, so that there is as much again to last until it runs. */
static bool has_room(const struct cgperf_table *table, size_t size)
{
	size_t room = table->high - table->low;

	if (room < size + (table->end - table->start) / 2)
		irq_work_queue(table->half_full);
	return room >= size;
}

/* Free it with vfree(), once drained. */
struct cgperf_table *cgperf_table_alloc(unsigned int cpu, unsigned int side,
					const unsigned long *unsupported)
{
	size_t arena = (size_t)READ_ONCE(cgperf_params.slot_kb) * SZ_1K;
	unsigned int bits = ilog2(arena / 256);
	size_t buckets = sizeof(struct cgperf_slot *) << bits;
	size_t spare_slot = cgperf_slot_size(CGPERF_MAX_EVENTS);
	size_t spare_plan = plan_size(2 * CGPERF_MAX_EVENTS);
	size_t size = sizeof(struct cgperf_table) + arena + buckets + spare_slot + spare_plan;
	struct cgperf_table *table = vzalloc_node(size, cpu_to_node(cpu));

	if (!table)
		return NULL;

	table->view.cpu = cpu;
	table->view.unsupported = unsupported;
	table->side = side;
	table->shift = 64 - bits;
	table->start = (char *)(table + 1);
	table->low = table->start;
	table->end = table->start + arena;
	table->high = (char *)table + size;
	table->spare_plan = take_high(table, spare_plan);
	table->spare_slot = take_high(table, spare_slot);
	table->buckets = take_high(table, buckets);
	return table;
}

/* Empty a retired table. */
void cgperf_table_clear(struct cgperf_table *table)
{
	const struct cgperf_slot *slot;

	cgperf_for_each_slot(slot, table) {
		const struct cgperf_thread_id *thread = slot->owner.thread;

		*cgperf_bucket(table, slot->owner.id, thread ? thread->task : NULL) = NULL;
		if (thread)
			put_pid(thread->pid);
		kernfs_put(slot->owner.kn);
		cond_resched();
	}

	memset(table->plans, 0, sizeof(table->plans));
	table->low = table->start;
	table->high = table->end;
	table->spilled = false;
}

static void fill_plan(struct cgperf_plan *plan, const unsigned long *set, bool partial,
		      struct cgperf_counter *const *counters)
{
	unsigned int id;

	bitmap_copy(plan->set, set, CGPERF_MAX_EVENTS);
	plan->partial = partial;
	plan->nr = 0;
	plan->nr_hardware = 0;
	for_each_set_bit(id, set, CGPERF_MAX_EVENTS)
		plan->counters[plan->nr++] = counters[id];
	for (unsigned int i = 0; i < plan->nr; i++)
		if (plan->counters[i]->hardware)
			cgperf_plan_hardware(plan)[plan->nr_hardware++] = plan->counters[i];
}

static struct cgperf_plan **plan_bucket(struct cgperf_table *table, const unsigned long *set)
{
	u64 hash = 0;

	for (unsigned int i = 0; i < BITS_TO_LONGS(CGPERF_MAX_EVENTS); i++)
		hash = (hash + set[i]) * GOLDEN_RATIO_64;
	return &table->plans[hash >> (64 - ilog2(ARRAY_SIZE(table->plans)))];
}

/* The plan that charges @set. In a full table that is the spare, overwritten. */
const struct cgperf_plan *cgperf_plan_get(struct cgperf_table *table, const unsigned long *set,
					  bool partial, struct cgperf_counter *const *counters)
{
	struct cgperf_plan **bucket = plan_bucket(table, set);
	struct cgperf_plan *plan;
	size_t size;

	for (plan = *bucket; plan; plan = plan->next)
		if (plan->partial == partial && bitmap_equal(plan->set, set, CGPERF_MAX_EVENTS))
			return plan;

	plan = table->spare_plan;
	fill_plan(plan, set, partial, counters);
	size = plan_size(plan->nr + plan->nr_hardware);
	if (!has_room(table, size))
		return plan;

	plan = memcpy(take_high(table, size), plan, size);
	plan->next = *bucket;
	*bucket = plan;
	return plan;
}

static struct cgperf_slot *take_slot(struct cgperf_table *table, const struct cgperf_owner *owner,
				     const struct cgperf_plan *plan)
{
	struct cgperf_slot *slot = (void *)table->low;
	size_t size = cgperf_slot_size(plan->nr);

	if (!has_room(table, size + (owner->thread ? sizeof(*owner->thread) : 0)))
		return NULL;

	table->low += size;
	memset(slot, 0, size);
	slot->owner = *owner;
	slot->plan = plan;
	kernfs_get(owner->kn);
	if (owner->thread) {
		slot->owner.thread = take_high(table, sizeof(*owner->thread));
		*slot->owner.thread = *owner->thread;
		get_pid(owner->thread->pid);
	}
	return slot;
}

/* The slot of @owner under @plan, made if need be; NULL if the table is full. */
struct cgperf_slot *cgperf_slot_get(struct cgperf_table *table, const struct cgperf_owner *owner,
				    const struct cgperf_plan *plan)
{
	const struct task_struct *task = owner->thread ? owner->thread->task : NULL;
	u64 start_time = owner->thread ? owner->thread->start_time : 0;
	struct cgperf_slot **bucket = cgperf_bucket(table, owner->id, task);
	struct cgperf_slot *slot;

	if (plan == table->spare_plan)
		return NULL;

	for (slot = *bucket; slot; slot = slot->next)
		if (slot->plan == plan && cgperf_slot_is_of(slot, owner->id, task, start_time))
			return slot;

	slot = take_slot(table, owner, plan);
	if (slot) {
		slot->next = *bucket;
		*bucket = slot;
	}
	return slot;
}

/*
 * With the table full, the slice is spilled to the targets that cover @kn. The
 * spare takes no reference, so something else must hold @kn until then.
 */
struct cgperf_slot *cgperf_slot_spare(struct cgperf_table *table, u64 id, struct kernfs_node *kn,
				      const struct cgperf_plan *plan)
{
	struct cgperf_slot *slot = memset(table->spare_slot, 0, cgperf_slot_size(plan->nr));

	slot->owner.id = id;
	slot->owner.kn = kn;
	slot->plan = plan;
	return slot;
}

/* Bring a cgroup to the drain's notice, with a slot that is never charged. */
void cgperf_slot_remember(struct cgperf_table *table, struct kernfs_node *kn)
{
	struct cgperf_owner owner = { .id = kn->id, .kn = kn };

	take_slot(table, &owner, &cgperf_empty_plan);
}
