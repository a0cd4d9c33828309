// SPDX-License-Identifier: GPL-2.0
/*
 * The switch. A CPU's time is cut into slices, each with one owner and one plan;
 * closing a slice reads the plan's counters and charges its slot.
 *
 * Everything here runs on the CPU concerned, with interrupts off and often under
 * the runqueue lock. Nothing may allocate, sleep, wake a task or print.
 */
#include <linux/cgroup.h>
#include <linux/sched/clock.h>

#include "count/cost.h"
#include "count/meters.h"
#include "count/slice.h"
#include "count/spill.h"
#include "place/plan.h"
#include "place/swap.h"
#include "place/turn.h"
#include "wait/supply.h"
#include "wait/switch.h"
#include "wait/wait.h"

/*
 * If a counter has stopped, at some unknown point of the open slice, charge the slice
 * as if it had been off throughout: coverage may be understated, but never overstated.
 */
static noinline void leave_out_stopped(struct cgperf_cpu *cpu)
{
	const struct cgperf_plan *plan = cpu->slice.slot->plan;
	DECLARE_EVENT_SET(set);

	cgperf_check_held(cpu);
	bitmap_copy(set, plan->set, CGPERF_MAX_EVENTS);
	for (unsigned int i = 0; i < plan->nr_hardware; i++)
		if (!plan->counters[i]->on)
			__clear_bit(plan->counters[i]->id, set);
	if (bitmap_equal(set, plan->set, CGPERF_MAX_EVENTS))
		return;

	plan = cgperf_plan_get(cpu->slice.table, cpu->slice.owner->cache, set, true, cpu->counters);
	cpu->slice.slot = cgperf_slot_get(cpu->slice.table, cpu->slice.owner, plan);
}

/* The short way through a switch neither spills nor allows for trapped reads. */
static __always_inline bool needs_long_way(const struct cgperf_cpu *cpu)
{
	const struct cgperf_slot *slot = cpu->slice.slot;

	return slot == cpu->slice.table->spare_slot ||
	       (unlikely(cpu->cost.rationed) && slot->plan->nr_hardware);
}

/* Returns the slice's length. */
static __always_inline u64 charge_time(struct cgperf_cpu *cpu, struct cgperf_slot *slot)
{
	u64 now = local_clock(), length = now - cpu->slice.began;

	slot->time += length;
	cpu->slice.began = now;
	return length;
}

/*
 * Trapped reads slow a cgroup down only while it is counted. If that were part of its time,
 * the counts would be scaled to less than it does during the rests.
 */
static noinline void charge_time_but_reads(struct cgperf_cpu *cpu, struct cgperf_slot *slot)
{
	u64 length = charge_time(cpu, slot);

	slot->time -= min_t(u64, slot->plan->nr_hardware * cpu->cost.read_ns, length * 7 / 8);
}

/*
 * Charge the first counters of @slot, and re-point those that @next has no use for to
 * ones that it lacks, so that each is read only once. Both plans are in order of class.
 * Returns how many have been charged.
 */
static __always_inline unsigned long charge_and_repoint(struct cgperf_cpu *cpu,
							struct cgperf_slot *slot,
							const struct cgperf_plan *next)
{
	struct cgperf_counter *const *to = next->counters, *const *end = to + next->nr_hardware;
	const struct cgperf_plan *plan = slot->plan;
	unsigned long i, nr = plan->nr_hardware;
	u64 mask = 0, repoints = 0;

	for (i = 0; i < nr; i++) {
		struct cgperf_counter *counter = plan->counters[i];

		while (to < end && ((*to)->on || (*to)->repoint_class < counter->repoint_class))
			to++;
		if (to == end)
			break;
		if (cgperf_can_repoint(counter, *to) && !test_bit(counter->id, next->set)) {
			mask = mask ?: cgperf_selector_mask();
			cgperf_counter_charge(counter, cgperf_repoint(cpu, counter, *to++, mask),
					      &slot->counts[i]);
			repoints++;
		} else {
			cgperf_counter_charge(counter, cgperf_counter_read(counter), &slot->counts[i]);
			counter->read_in = cpu->slice.number;
		}
	}
	cpu->cost.repoints += repoints;
	return i;
}

static __always_inline void name_thread(struct cgperf_thread_id *thread, u64 now)
{
	memcpy(thread->name, current->comm, TASK_COMM_LEN);
	thread->named_at = now;
}

/*
 * The recorded owner is charged, even if the task has since been moved. @next is the
 * plan that will follow, if that is known.
 */
static __always_inline void close_slice(struct cgperf_cpu *cpu, const struct cgperf_plan *next)
{
	struct cgperf_slot *slot;
	unsigned long i = 0;

	cgperf_meters_stop(&cpu->meters, cpu->slice.slot->plan);
	if (unlikely(cgperf_core_has_moved(cpu))) {
		leave_out_stopped(cpu);
		next = NULL;
	}
	slot = cpu->slice.slot;

	cpu->slice.number++;
	cgperf_cost_count_reads(cpu, slot->plan);
	if (unlikely(cpu->cost.rationed))
		charge_time_but_reads(cpu, slot);
	else
		charge_time(cpu, slot);
	if (next && cgperf_is_swapping(cpu))
		i = charge_and_repoint(cpu, slot, next);
	for (unsigned long nr = slot->plan->nr; i < nr; i++) {
		struct cgperf_counter *counter = slot->plan->counters[i];

		cgperf_counter_charge(counter, cgperf_counter_read(counter), &slot->counts[i]);
		counter->read_in = cpu->slice.number;
	}

	if (cpu->slice.owner->thread)
		name_thread(cpu->slice.owner->thread, cpu->slice.began);
	if (unlikely(slot == cpu->slice.table->spare_slot))
		cgperf_spill(cpu->slice.table, cpu->slice.owner);
}

/* Turns go on while a group is short of counters. */
static __always_inline enum cgperf_pace pace_for(const struct cgperf_cpu *cpu,
						 const struct cgperf_plan *plan, bool idle)
{
	if (plan->partial)
		return idle ? CGPERF_PACE_IDLE : CGPERF_PACE_BUSY;
	/* Stopping and starting at each switch would cost more than a needless turn. */
	return cpu->turn.pace && !idle ? CGPERF_PACE_BUSY : CGPERF_STOPPED;
}

static __always_inline void open_slice(struct cgperf_cpu *cpu, struct cgperf_owner *owner,
				       const struct cgperf_plan *plan)
{
	const struct cgperf_plan_cache *cache = owner->cache;
	enum cgperf_pace pace = pace_for(cpu, plan, cache->idle);
	struct cgperf_slot *slot = owner->slot;

	if (unlikely(slot->plan != plan))
		slot = cgperf_slot_get(cpu->slice.table, owner, plan);
	cpu->slice.owner = owner;
	cpu->slice.slot = slot;

	/* A thread's key is no cgroup's, so each switch ends its slice. */
	cpu->slice.same_owner = owner->key;
	cpu->slice.same_plan = cache->by_thread || needs_long_way(cpu) ? NULL : plan;
	if (unlikely(pace != cpu->turn.pace))
		cgperf_turn_set_pace(&cpu->turn, pace);
}

static noinline void open_for(struct cgperf_cpu *cpu, struct task_struct *task, struct cgroup *cgrp)
{
	struct cgperf_owner *owner = cgperf_owner_get(cpu->slice.table, task, cgrp);

	open_slice(cpu, owner, cgperf_plan_load(cpu, owner->cache));
}

static __always_inline bool is_loaded(const struct cgperf_cpu *cpu, const struct cgperf_plan *plan)
{
	for (unsigned long i = plan->nr; i--;)
		if (plan->counters[i]->read_in != cpu->slice.number)
			return false;
	return true;
}

/* The long way through a switch. @owner is NULL if the table has none for @task. */
static noinline void change_plan(struct cgperf_cpu *cpu, struct task_struct *task,
				 struct cgroup *cgrp, struct cgperf_owner *owner)
{
	const struct cgperf_plan *plan = owner ? cgperf_plan_cached(cpu, owner->cache) : NULL;

	close_slice(cpu, plan);
	if (likely(plan && is_loaded(cpu, plan)))
		open_slice(cpu, owner, plan);
	else
		open_for(cpu, task, cgrp);
}

/* The short way: @owner last ran under the plan that is in force, so only the slot changes. */
static noinline void keep_plan(struct cgperf_cpu *cpu, struct cgperf_owner *owner)
{
	struct cgperf_slot *slot = cpu->slice.slot;

	cpu->slice.same_owner = owner->key;
	cpu->slice.owner = owner;
	cpu->slice.slot = owner->slot;
	cgperf_meters_charge(&cpu->meters, slot, charge_time(cpu, slot));
}

/* From one thread to another, the short way serves too. */
static noinline void enter_thread(struct cgperf_cpu *cpu, struct task_struct *task,
				  struct cgroup *cgrp)
{
	struct cgperf_owner *owner = cgperf_thread_find(cpu->slice.table, task, cgrp->kn);
	struct cgperf_thread_id *outgoing = cpu->slice.owner->thread;

	if (unlikely(!owner || !outgoing || owner->slot->plan != cpu->slice.slot->plan ||
		     needs_long_way(cpu) || cgperf_core_has_moved(cpu))) {
		change_plan(cpu, task, cgrp, owner);
		return;
	}
	keep_plan(cpu, owner);
	name_thread(outgoing, cpu->slice.began);
}

static __always_inline void hand_over(struct cgperf_cpu *cpu, struct task_struct *next,
				      struct cgroup *cgrp, u64 key)
{
	struct cgperf_owner *owner = cgperf_owner_find(cpu->slice.table, key);

	if (likely(owner && owner->slot->plan == cpu->slice.same_plan &&
		   !cgperf_core_has_moved(cpu)))
		keep_plan(cpu, owner);
	else if (owner && owner->cache->by_thread)
		enter_thread(cpu, next, cgrp);
	else
		change_plan(cpu, next, cgrp, owner);
}

static __always_inline u64 owner_key(const struct task_struct *task, u64 cgroup)
{
	return is_idle_task(task) ? CGPERF_IDLE : cgroup;
}

/* As in perf, a switch counts for the outgoing cgroup. */
static __always_inline void switch_slices(struct cgperf_cpu *cpu, struct task_struct *next)
{
	struct cgroup *cgrp = task_dfl_cgroup(next);
	u64 cgroup = cgperf_cgroup_key(cgrp->kn), key = owner_key(next, cgroup);

	cpu->slice.switches++;
	if (key == cpu->slice.same_owner || !cpu->slice.table) {
		cpu->slice.free_switches++;
		return;
	}

	cpu->slice.cgroup_switches += cgroup != cpu->slice.cgroup;
	cpu->slice.cgroup = cgroup;
	hand_over(cpu, next, cgrp, key);
}

static noinline void switch_with_waits(struct cgperf_cpu *cpu, struct task_struct *next)
{
	struct cgperf_waiters *waiters = rcu_dereference_sched(cpu->wait.waiters);

	if (likely(waiters))
		cgperf_wait_settle(cpu, waiters);
	switch_slices(cpu, next);
	if (likely(waiters))
		cgperf_wait_switch(cpu, waiters, next);
}

/* The sched_switch probe. */
void cgperf_slice_switch(void *cpus, CGPERF_SWITCH_ARGS)
{
	struct cgperf_cpu *cpu = this_cpu_ptr((struct cgperf_cpu __percpu __force *)cpus);

	if (static_branch_unlikely(&cgperf_counts_waits))
		switch_with_waits(cpu, next);
	else
		switch_slices(cpu, next);
}

/* Some task has been moved. If it is the one running here, no switch will tell us. */
void cgperf_slice_recheck(void *arg)
{
	struct cgperf_cpu *cpu = arg;
	struct cgroup *cgrp = task_dfl_cgroup(current);

	lockdep_assert_irqs_disabled();

	if (!cpu->slice.table || cgperf_cgroup_key(cgrp->kn) == cpu->slice.cgroup)
		return;
	cgperf_wait_end_run(cpu);
	cpu->slice.cgroup = cgperf_cgroup_key(cgrp->kn);
	hand_over(cpu, current, cgrp, owner_key(current, cpu->slice.cgroup));
	cgperf_wait_begin_run(cpu);
}

/* Run @change between two slices. */
void cgperf_slice_change(struct cgperf_cpu *cpu, cgperf_change_fn *change, void *arg)
{
	struct cgroup *cgrp = task_dfl_cgroup(current);

	lockdep_assert_irqs_disabled();

	if (cpu->slice.table) {
		close_slice(cpu, NULL);
	} else {
		if (cgperf_core_has_moved(cpu))
			cgperf_check_held(cpu);
		cpu->slice.number++;
		cpu->slice.began = local_clock();
	}
	change(cpu, arg);

	cpu->slice.cgroup = cgperf_cgroup_key(cgrp->kn);
	if (cpu->slice.table)
		open_for(cpu, current, cgrp);
	/* A move is timed as a whole. */
	if (!cpu->place.moving)
		cgperf_cost_add(cpu, cpu->slice.began);
}

/* The turn's timer. The slice that is opened afterwards starts it again, if need be. */
enum hrtimer_restart cgperf_end_turn(struct hrtimer *timer)
{
	struct cgperf_cpu *cpu = container_of(timer, struct cgperf_cpu, turn.timer);

	cpu->turn.pace = CGPERF_STOPPED;
	cgperf_slice_change(cpu, cgperf_turn_next, NULL);
	return HRTIMER_NORESTART;
}

struct remote_change {
	cgperf_change_fn *change;
	void *arg;
};

static void change_and_replan(struct cgperf_cpu *cpu, void *arg)
{
	const struct remote_change *remote = arg;

	remote->change(cpu, remote->arg);
	cpu->place.generation++;
}

static void change_here(void *remote)
{
	cgperf_slice_change(this_cpu_ptr(cgperf_cpus), change_and_replan, remote);
}

/*
 * Like cgperf_slice_change(), from a task on any CPU; every plan is then made afresh. Going
 * offline waits for @pmu_lock, so the call arrives.
 */
void cgperf_slice_call(struct cgperf_cpu *cpu, cgperf_change_fn *change, void *arg)
{
	struct remote_change remote = { change, arg };

	lockdep_assert_held(&cpu->pmu_lock);
	WARN_ON_ONCE(smp_call_function_single(cpu->id, change_here, &remote, true));
}

static void change_table(struct cgperf_cpu *cpu, void *arg)
{
	struct cgperf_table *old = cpu->slice.table, *table = arg;
	unsigned int id;

	for_each_set_bit(id, cpu->installed, CGPERF_MAX_EVENTS) {
		struct cgperf_counter *counter = cpu->counters[id];

		if (!cgperf_is_swapping(cpu) || !counter->hardware)
			cgperf_catch_up(cpu, counter);
		counter->advance = counter->last - counter->skipped;
	}

	/* The queue points into the tree. */
	if (!old || !table || old->view.tree != table->view.tree)
		memset(&cpu->turn.queue, 0, sizeof(cpu->turn.queue));

	cpu->tables.retired = old;
	cpu->slice.table = table;
	cpu->slice.same_owner = CGPERF_NOBODY;
	if (!table) {
		cgperf_turn_set_pace(&cpu->turn, CGPERF_STOPPED);
		return;
	}
	table->began = cpu->slice.began;
	if (!old) {
		cgperf_cost_begin(cpu);
		cpu->place.nr_shared = 0;
	}
	cgperf_cost_settle(cpu);
	cpu->cost.spent_at_flip = cpu->cost.spent;
}

/* Time a switch, as one from the running task to itself. The first try warms the caches. */
void cgperf_slice_time_switch(struct cgperf_cpu *cpu)
{
	struct cgroup *cgrp = task_dfl_cgroup(current);
	u64 key = owner_key(current, cgperf_cgroup_key(cgrp->kn));
	s64 least = U32_MAX;

	if (cpu->slice.slot == cpu->slice.table->spare_slot)
		return;
	for (unsigned int try = 0; try < 2; try++) {
		u64 reads = cpu->slice.slot->plan->nr_hardware * cpu->cost.read_ns;
		u64 began = local_clock();

		hand_over(cpu, current, cgrp, key);
		least = min_t(s64, least, local_clock() - began - reads);
	}
	cpu->cost.switch_ns = max_t(s64, least, 0);
}

/* Retire the CPU's table and go on in @table, or stop if that is NULL. */
void cgperf_slice_flip(struct cgperf_cpu *cpu, struct cgperf_table *table)
{
	/* Waiters alone can fill half a table, and each drain would then ask for the next. */
	if (cpu->slice.table)
		cpu->slice.table->half_full = NULL;
	cgperf_wait_end_run(cpu);
	cgperf_slice_change(cpu, change_table, table);
	cgperf_wait_begin_run(cpu);
	if (table)
		cgperf_slice_time_switch(cpu);
}
