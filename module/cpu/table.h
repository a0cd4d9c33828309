/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_TABLE_H
#define CGPERF_TABLE_H

#include <linux/hash.h>
#include <linux/sched.h>

#include "groups/demand.h"
#include "ledger/target.h"
#include "pmu/counter.h"

struct irq_work;

/* The idle task is in the root cgroup, but is charged apart from it. */
#define CGPERF_IDLE	0

/* An owner holds @kn, so the address is not reused. The id would cost a switch a cache line. */
static __always_inline u64 cgperf_cgroup_key(const struct kernfs_node *kn)
{
	return (unsigned long)kn;
}

/* It is odd, since a cgroup's node can get the address of a task that has gone. */
static __always_inline u64 cgperf_thread_key(const struct task_struct *task)
{
	return (unsigned long)task | 1;
}

/* The counters that are read and charged while something runs. */
struct cgperf_plan {
	unsigned int nr;
	unsigned int nr_hardware;
	bool partial;			/* some group is short of a counter */
	/* The only cache that may hold this plan; NULL if every demand for @set may share it. */
	const struct cgperf_plan_cache *cache;
	struct cgperf_plan *next;	/* in its bucket */
	DECLARE_EVENT_SET(set);
	struct cgperf_counter *counters[];	/* hardware first, in order of repoint_class */
};

/* The plan that a CPU last made for a demand. The idle task has a cache to itself. */
struct cgperf_plan_cache {
	const struct cgperf_plan *plan;
	u64 generation;			/* the CPU's, when @plan was made; 0 if there is none */
	u32 turn;			/* and its turn */
	bool idle;
	bool by_thread;
	const struct cgperf_demand *demand;
	struct cgperf_plan_cache *next;	/* in its bucket */
};

/* What one owner has gathered under one plan. */
struct cgperf_slot {
	const struct cgperf_plan *plan;
	struct cgperf_slot *next;	/* of the same owner */
	u64 time;
	u64 counts[];			/* one for each of the plan's counters */
};

/*
 * Whether counter @i of @slot's plan was not really counting. A virtual machine's host can
 * deny it a counter without a word, which shows only where the count cannot be 0.
 */
static inline bool cgperf_stood_still(const struct cgperf_slot *slot, unsigned int i)
{
	return !slot->counts[i] && slot->plan->counters[i]->never_stands_still;
}

/* Whoever is charged: the idle task, a cgroup, or one thread in a cgroup. */
struct cgperf_owner {
	u64 key;			/* CGPERF_IDLE, a cgroup's or a thread's */
	struct cgperf_slot *slot;	/* that it used last */
	struct cgperf_owner *next;	/* in its bucket */
	struct cgperf_plan_cache *cache;
	struct cgperf_slot *slots;
	struct cgperf_thread_id *thread;	/* its pid is held */
	struct cgperf_waits *waits;	/* NULL until it is needed */
	/* Held. It names the cgroup even after its removal, yet does not keep it dying. */
	struct kernfs_node *kn;
};

/* Filled by its CPU with interrupts off; then retired, and emptied by the drain. */
struct cgperf_table {
	struct cgperf_owner **buckets;
	unsigned int shift;
	struct cgperf_mix *mixes;	/* newest first */
	struct cgperf_view view;
	unsigned int side;		/* which of the CPU's two it is */
	bool spilled;
	bool lost_waits;		/* for want of room, some are only in the total */
	u64 unsliced_waits;		/* the owners' together */
	u64 half_full_at;		/* by local_clock(); 0 if it has not been */
	u64 began;			/* and when the CPU began to fill it */
	struct irq_work *half_full;	/* asks for a drain; NULL once one has come */

	/* Owners grow up from @start, and all else down from @end. */
	char *start, *low, *high, *end;
	struct cgperf_plan *plans[256];
	struct cgperf_plan_cache *caches[256];

	/* These serve when the table is full. */
	struct cgperf_owner spare_owner;
	struct cgperf_plan_cache spare_cache;
	struct cgperf_plan *spare_plan;
	struct cgperf_plan_cache *spare_plan_user;	/* keeps it until another is made */
	struct cgperf_slot *spare_slot;
	u16 spare_index[CGPERF_MAX_EVENTS];	/* of each event in @spare_slot, during a spill */
} ____cacheline_aligned;	/* and so is each of the owners that follow it */

static inline size_t cgperf_table_size(const struct cgperf_table *table)
{
	return table->end - table->start;
}

static inline size_t cgperf_table_room(const struct cgperf_table *table)
{
	return table->high - table->low;
}

#define cgperf_for_each_owner(owner, table) \
	for ((owner) = (void *)(table)->start; (char *)(owner) < (table)->low; (owner)++)

static __always_inline struct cgperf_owner **cgperf_bucket(const struct cgperf_table *table, u64 key)
{
	return &table->buckets[key * GOLDEN_RATIO_64 >> table->shift];
}

static __always_inline struct cgperf_owner *cgperf_owner_find(const struct cgperf_table *table,
							      u64 key)
{
	struct cgperf_owner *owner = *cgperf_bucket(table, key);

	while (likely(owner) && unlikely(owner->key != key))
		owner = owner->next;
	return owner;
}

/* A task's address is reused, and the task may have been in another cgroup. */
static __always_inline struct cgperf_owner *
cgperf_thread_find(const struct cgperf_table *table, const struct task_struct *task,
		   const struct kernfs_node *kn)
{
	u64 key = cgperf_thread_key(task);
	struct cgperf_owner *owner = *cgperf_bucket(table, key);

	while (likely(owner) && unlikely(owner->key != key || owner->kn != kn ||
					 owner->thread->start_time != task->start_time))
		owner = owner->next;
	return owner;
}

struct cgperf_table *cgperf_table_alloc(unsigned int cpu, unsigned int side, size_t arena,
					const unsigned long *unsupported);
void cgperf_table_clear(struct cgperf_table *table);
struct cgperf_owner *cgperf_owner_get(struct cgperf_table *table, struct task_struct *task,
				      struct cgroup *cgrp);
void cgperf_owner_remember(struct cgperf_table *table, struct kernfs_node *kn);
const struct cgperf_plan *cgperf_plan_get(struct cgperf_table *table,
					  const struct cgperf_plan_cache *cache,
					  const unsigned long *set, bool partial,
					  struct cgperf_counter *const *counters);
struct cgperf_slot *cgperf_slot_get(struct cgperf_table *table, struct cgperf_owner *owner,
				    const struct cgperf_plan *plan);
struct cgperf_owner *cgperf_waiting_owner_get(struct cgperf_table *table, struct task_struct *task,
					      u64 now);
void *cgperf_table_take(struct cgperf_table *table, size_t size);

#endif /* CGPERF_TABLE_H */
