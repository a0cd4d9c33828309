// SPDX-License-Identifier: GPL-2.0
/*
 * A CPU's table: memory that a switch can take without asking. Nothing in it is freed
 * until the drain empties all of it. When it is full, its spares are handed out instead.
 */
#include <linux/cgroup.h>
#include <linux/irq_work.h>
#include <linux/log2.h>
#include <linux/pid.h>
#include <linux/sched/clock.h>
#include <linux/vmalloc.h>

#include "cpu/table.h"

/* A thread's owner needs its cgroup's too. */
#define MOST_FOR_OWNER	(2 * sizeof(struct cgperf_owner) + sizeof(struct cgperf_thread_id))

/* The last slot of an owner that has had none. Its plan is never in force. */
static const struct cgperf_plan no_plan;
static struct cgperf_slot no_slot = { .plan = &no_plan };

static size_t plan_size(unsigned int nr_counters)
{
	return sizeof(struct cgperf_plan) + nr_counters * sizeof(struct cgperf_counter *);
}

static size_t slot_size(unsigned int nr_counts)
{
	return sizeof(struct cgperf_slot) + nr_counts * sizeof(u64);
}

/* Asks for a drain from half full, so that there is as much again to last until it runs. */
static bool has_room(struct cgperf_table *table, size_t size)
{
	size_t room = cgperf_table_room(table);

	if (room < size + cgperf_table_size(table) / 2) {
		table->half_full_at = table->half_full_at ?: local_clock();
		if (table->half_full)
			irq_work_queue(table->half_full);
	}
	return room >= size;
}

static void *take_high(struct cgperf_table *table, size_t size)
{
	table->high -= size;
	return table->high;
}

/* It has @arena bytes to hand out. Free it with vfree(), once drained. */
struct cgperf_table *cgperf_table_alloc(unsigned int cpu, unsigned int side, size_t arena,
					const unsigned long *unsupported)
{
	unsigned int bits = ilog2(arena / 256);
	size_t buckets = sizeof(struct cgperf_owner *) << bits;
	size_t spare_slot = slot_size(CGPERF_MAX_EVENTS), spare_plan = plan_size(CGPERF_MAX_EVENTS);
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
	const struct cgperf_owner *owner;

	cgperf_for_each_owner(owner, table) {
		*cgperf_bucket(table, owner->key) = NULL;
		if (owner->thread)
			put_pid(owner->thread->pid);
		kernfs_put(owner->kn);
		cond_resched();
	}

	memset(table->plans, 0, sizeof(table->plans));
	memset(table->caches, 0, sizeof(table->caches));
	table->low = table->start;
	table->high = table->end;
	table->spare_plan_user = NULL;
	table->spilled = false;
	table->lost_waits = false;
	table->unsliced_waits = 0;
	table->mixes = NULL;
	table->half_full_at = 0;
}

static struct cgperf_plan_cache *cache_get(struct cgperf_table *table,
					    const struct cgperf_demand *demand, bool idle)
{
	struct cgperf_plan_cache **bucket =
		&table->caches[demand->number % ARRAY_SIZE(table->caches)];
	struct cgperf_plan_cache *cache;

	for (cache = *bucket; cache; cache = cache->next)
		if (cache->demand == demand && cache->idle == idle)
			return cache;

	cache = has_room(table, sizeof(*cache)) ? take_high(table, sizeof(*cache)) :
							&table->spare_cache;
	*cache = (struct cgperf_plan_cache){
		.demand = demand,
		.idle = idle,
		.by_thread = demand->by_thread && !idle,
		.next = *bucket,
	};
	if (cache != &table->spare_cache)
		*bucket = cache;
	return cache;
}

/* The caller has seen that there is room. */
static struct cgperf_owner *take_owner(struct cgperf_table *table, u64 key, struct kernfs_node *kn,
				       struct cgperf_plan_cache *cache)
{
	struct cgperf_owner **bucket = cgperf_bucket(table, key);
	struct cgperf_owner *owner = (void *)table->low;

	table->low += sizeof(*owner);
	*owner = (struct cgperf_owner){ .key = key, .slot = &no_slot, .cache = cache, .kn = kn };
	kernfs_get(kn);
	if (cache) {
		owner->next = *bucket;
		*bucket = owner;
	}
	return owner;
}

static struct cgperf_owner *take_thread(struct cgperf_table *table, struct task_struct *task,
					const struct cgperf_owner *cgroup)
{
	struct cgperf_owner *owner = take_owner(table, cgperf_thread_key(task), cgroup->kn,
						cgroup->cache);

	owner->thread = take_high(table, sizeof(*owner->thread));
	*owner->thread = (struct cgperf_thread_id){
		.task = task,
		.start_time = task->start_time,
		.pid = get_pid(READ_ONCE(task->thread_pid)),
	};
	return owner;
}

/* Who is charged for @task, which is in @cgrp. */
struct cgperf_owner *cgperf_owner_get(struct cgperf_table *table, struct task_struct *task,
				      struct cgroup *cgrp)
{
	const struct cgperf_tree *tree = table->view.tree;
	u64 key = is_idle_task(task) ? CGPERF_IDLE : cgperf_cgroup_key(cgrp->kn);
	struct cgperf_owner *owner = cgperf_owner_find(table, key), *thread;
	const struct cgperf_group_list *nearest;
	struct cgperf_plan_cache *cache;

	if (owner && !owner->cache->by_thread)
		return owner;
	thread = owner ? cgperf_thread_find(table, task, cgrp->kn) : NULL;
	if (thread)
		return thread;

	nearest = cgperf_tree_nearest(tree, cgroup_ancestor(cgrp, min(cgrp->level, tree->depth))->kn);
	cache = cache_get(table, nearest ? nearest->demand : &cgperf_no_demand,
				key == CGPERF_IDLE);
	if (cache == &table->spare_cache || !has_room(table, MOST_FOR_OWNER)) {
		/* The spare takes no reference, so it gets a cgroup that a session holds. */
		table->spare_owner = (struct cgperf_owner){
			.key = key,
			.slot = &no_slot,
			.cache = cache,
			.kn = nearest ? nearest->kn : NULL,
		};
		return &table->spare_owner;
	}
	owner = owner ?: take_owner(table, key, cgrp->kn, cache);
	return cache->by_thread ? take_thread(table, task, owner) : owner;
}

/* Bring a cgroup to the drain's notice, with an owner that no switch can find. */
void cgperf_owner_remember(struct cgperf_table *table, struct kernfs_node *kn)
{
	if (has_room(table, sizeof(struct cgperf_owner)))
		take_owner(table, cgperf_cgroup_key(kn), kn, NULL);
}

static unsigned int order_in_plan(const struct cgperf_counter *counter)
{
	return counter->hardware ? counter->repoint_class : UINT_MAX;
}

static void list_counters(struct cgperf_plan *plan, struct cgperf_counter *const *counters)
{
	unsigned int id;

	for_each_set_bit(id, plan->set, CGPERF_MAX_EVENTS) {
		struct cgperf_counter *counter = counters[id];
		unsigned int at = plan->nr++;

		for (; at && order_in_plan(plan->counters[at - 1]) > order_in_plan(counter); at--)
			plan->counters[at] = plan->counters[at - 1];
		plan->counters[at] = counter;
		plan->nr_hardware += counter->hardware;
	}
}

static struct cgperf_plan **plan_bucket(struct cgperf_table *table,
					const struct cgperf_plan_cache *cache,
					const unsigned long *set)
{
	u64 hash = (unsigned long)cache;

	for (unsigned int i = 0; i < BITS_TO_LONGS(CGPERF_MAX_EVENTS); i++)
		hash = (hash + set[i]) * GOLDEN_RATIO_64;
	return &table->plans[hash >> (64 - ilog2(ARRAY_SIZE(table->plans)))];
}

/* The plan that charges @set, of the CPU's @counters. In a full table that is the spare. */
const struct cgperf_plan *cgperf_plan_get(struct cgperf_table *table,
					  const struct cgperf_plan_cache *cache,
					  const unsigned long *set, bool partial,
					  struct cgperf_counter *const *counters)
{
	struct cgperf_plan **bucket = plan_bucket(table, cache, set);
	struct cgperf_plan *plan;

	for (plan = *bucket; plan; plan = plan->next)
		if (plan->cache == cache && plan->partial == partial &&
		    bitmap_equal(plan->set, set, CGPERF_MAX_EVENTS))
			return plan;

	if (table->spare_plan_user)
		table->spare_plan_user->generation = 0;
	table->spare_plan_user = NULL;
	plan = table->spare_plan;
	*plan = (struct cgperf_plan){ .partial = partial, .cache = cache, .next = *bucket };
	bitmap_copy(plan->set, set, CGPERF_MAX_EVENTS);
	list_counters(plan, counters);
	if (!has_room(table, plan_size(plan->nr)))
		return plan;

	*bucket = memcpy(take_high(table, plan_size(plan->nr)), plan, plan_size(plan->nr));
	return *bucket;
}

/* The slot of @owner under @plan. The spare must be spilled when its slice ends. */
struct cgperf_slot *cgperf_slot_get(struct cgperf_table *table, struct cgperf_owner *owner,
				    const struct cgperf_plan *plan)
{
	size_t size = slot_size(plan->nr);
	struct cgperf_slot *slot = owner->slots;
	bool spare;

	while (slot && slot->plan != plan)
		slot = slot->next;
	if (!slot) {
		spare = owner == &table->spare_owner || plan == table->spare_plan ||
			!has_room(table, size);
		slot = memset(spare ? table->spare_slot : take_high(table, size), 0, size);
		slot->plan = plan;
		if (spare)
			return slot;
		slot->next = owner->slots;
		owner->slots = slot;
	}
	owner->slot = slot;
	return slot;
}

/* Who is charged for @task, which is not running. The spares may be in use, so it can be NULL. */
struct cgperf_owner *cgperf_waiting_owner_get(struct cgperf_table *table, struct task_struct *task,
					      u64 now)
{
	struct cgperf_owner *owner;

	if (!has_room(table, sizeof(struct cgperf_plan_cache) + MOST_FOR_OWNER)) {
		table->lost_waits = true;
		return NULL;
	}
	owner = cgperf_owner_get(table, task, task_dfl_cgroup(task));
	if (owner->thread && !owner->thread->named_at) {
		memcpy(owner->thread->name, task->comm, TASK_COMM_LEN);
		owner->thread->named_at = now;
	}
	return owner;
}

/* Zeroed memory, in a multiple of 8 bytes; NULL if there is no room. */
void *cgperf_table_take(struct cgperf_table *table, size_t size)
{
	return has_room(table, size) ? memset(take_high(table, size), 0, size) : NULL;
}
