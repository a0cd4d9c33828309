/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_SLOT_H
#define CGPERF_SLOT_H

#include <linux/hash.h>
#include <linux/sched.h>

#include "groups/tree.h"
#include "ledger/ledger.h"

struct cgperf_counter;
struct irq_work;

/* The idle task is in the root cgroup, but is charged apart from it. */
#define CGPERF_IDLE	0

/* The counters that a switch reads and charges. Equal plans are one object. */
struct cgperf_plan {
	u16 nr;
	u16 nr_hardware;
	bool partial;			/* some group is short of a counter */
	struct cgperf_plan *next;	/* in its bucket */
	DECLARE_EVENT_SET(set);
	/* All @nr, in order of id; then the hardware ones again. */
	struct cgperf_counter *counters[];
};

#define cgperf_plan_hardware(plan)	((plan)->counters + (plan)->nr)

struct cgperf_owner {
	u64 id;				/* of the cgroup, or CGPERF_IDLE */
	struct cgperf_thread_id *thread;	/* NULL unless threads are counted */
	/* Names the cgroup even after its removal, yet does not keep it dying. */
	struct kernfs_node *kn;
};

/* What one owner has gathered under one plan. It holds @owner's kn and pid. */
struct cgperf_slot {
	struct cgperf_owner owner;
	struct cgperf_slot *next;	/* in its bucket */
	const struct cgperf_plan *plan;
	/* While this is the CPU's generation, @plan is the owner's cached plan. */
	u64 generation;
	u64 time;
	u64 counts[];			/* one for each of the plan's counters */
};

/* Filled by its CPU with interrupts off; then retired, and emptied by the drain. */
struct cgperf_table {
	struct cgperf_slot **buckets;
	unsigned int shift;
	struct cgperf_view view;
	unsigned int side;		/* which of the CPU's two it is */
	bool spilled;
	struct irq_work *half_full;	/* asks for a drain */

	/* Slots grow up from @start, plans and thread ids down from @end. */
	char *start, *low, *high, *end;
	struct cgperf_plan *plans[64];

	/* Stand in for one slice at a time when the table is full. */
	struct cgperf_slot *spare_slot;
	struct cgperf_plan *spare_plan;
};

static inline size_t cgperf_slot_size(unsigned int nr_counts)
{
	return sizeof(struct cgperf_slot) + nr_counts * sizeof(u64);
}

#define cgperf_for_each_slot(slot, table) \
	for ((slot) = (void *)(table)->start; (char *)(slot) < (table)->low; \
	     (slot) = (void *)(slot) + cgperf_slot_size((slot)->plan->nr))

static inline struct cgperf_slot **cgperf_bucket(const struct cgperf_table *table, u64 id,
						 const struct task_struct *task)
{
	return &table->buckets[(id + (unsigned long)task) * GOLDEN_RATIO_64 >> table->shift];
}

/* @task is NULL exactly when the table's slots have no threads. */
static __always_inline bool cgperf_slot_is_of(const struct cgperf_slot *slot, u64 id,
					      const struct task_struct *task, u64 start_time)
{
	const struct cgperf_thread_id *thread = slot->owner.thread;

	return slot->owner.id == id &&
	       (!task || (thread->task == task && thread->start_time == start_time));
}

/* The owner's slot, if its plan is cached. */
static __always_inline struct cgperf_slot *
cgperf_slot_find(const struct cgperf_table *table, u64 id, const struct task_struct *task,
		 u64 generation)
{
	struct cgperf_slot *slot = *cgperf_bucket(table, id, task);

	while (slot && unlikely(slot->generation != generation ||
				!cgperf_slot_is_of(slot, id, task, task ? task->start_time : 0)))
		slot = slot->next;
	return slot;
}

struct cgperf_table *cgperf_table_alloc(unsigned int cpu, unsigned int side,
					const unsigned long *unsupported);
void cgperf_table_clear(struct cgperf_table *table);
const struct cgperf_plan *cgperf_plan_get(struct cgperf_table *table, const unsigned long *set,
					  bool partial, struct cgperf_counter *const *counters);
struct cgperf_slot *cgperf_slot_get(struct cgperf_table *table, const struct cgperf_owner *owner,
				    const struct cgperf_plan *plan);
struct cgperf_slot *cgperf_slot_spare(struct cgperf_table *table, u64 id, struct kernfs_node *kn,
				      const struct cgperf_plan *plan);
void cgperf_slot_remember(struct cgperf_table *table, struct kernfs_node *kn);

extern const struct cgperf_plan cgperf_empty_plan;

#endif /* CGPERF_SLOT_H */
