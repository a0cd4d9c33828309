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

#include "cpu/credit.h"
#include "cpu/plan.h"
#include "cpu/slice.h"
#include "cpu/swap.h"
#include "cpu/wait.h"

static __always_inline bool may_have_lost_a_counter(const struct cgperf_cpu *cpu)
{
	return READ_ONCE(*cpu->sentinel) != PERF_EVENT_STATE_ACTIVE;
}

/*
 * If a counter has stopped, at some unknown point of the open slice, charge the slice
 * as if it had been off throughout: coverage may be understated, but never overstated.
 */
static noinline void leave_out_stopped(struct cgperf_cpu *cpu)
{
	const struct cgperf_plan *plan = cpu->slot->plan;
	DECLARE_EVENT_SET(set);

	for (unsigned int i = cpu->nr_held; i--;)
		cgperf_still_on(cpu, cpu->held[i]);

	bitmap_copy(set, plan->set, CGPERF_MAX_EVENTS);
	for (unsigned int i = 0; i < plan->nr_hardware; i++)
		if (!plan->counters[i]->on)
			__clear_bit(plan->counters[i]->id, set);
	if (bitmap_equal(set, plan->set, CGPERF_MAX_EVENTS))
		return;

	plan = cgperf_plan_get(cpu->table, cpu->owner->schedule, set, true, cpu->counters);
	cpu->slot = cgperf_slot_get(cpu->table, cpu->owner, plan);
}

static __always_inline void charge_time(struct cgperf_cpu *cpu, struct cgperf_slot *slot)
{
	u64 now = local_clock();

	slot->time += now - cpu->now;
	cpu->now = now;
}

static __always_inline void charge(u64 *count, struct cgperf_counter *counter, u64 value)
{
	*count += value - counter->last;
	counter->last = value;
}

/*
 * Charge the first counters of @slot, and re-point those that @next has no use for to
 * ones that it lacks, so that each is read only once. Both plans are in order of kind.
 * Returns how many have been charged.
 */
static __always_inline unsigned long charge_and_repoint(struct cgperf_cpu *cpu,
							struct cgperf_slot *slot,
							const struct cgperf_plan *next)
{
	struct cgperf_counter *const *heir = next->counters, *const *end = heir + next->nr_hardware;
	const struct cgperf_plan *plan = slot->plan;
	unsigned long i, nr = plan->nr_hardware;
	u64 mask = 0;

	for (i = 0; i < nr; i++) {
		struct cgperf_counter *counter = plan->counters[i];

		while (heir < end && ((*heir)->on || (*heir)->kind < counter->kind))
			heir++;
		if (heir == end)
			break;
		if (cgperf_can_repoint(counter, *heir) && !test_bit(counter->id, next->set)) {
			mask = mask ?: cgperf_selector_mask();
			charge(&slot->counts[i], counter, cgperf_repoint(cpu, counter, *heir++, mask));
		} else {
			charge(&slot->counts[i], counter, cgperf_counter_read(counter));
			counter->read_in = cpu->slice;
		}
	}
	return i;
}

static __always_inline void name_thread(const struct cgperf_cpu *cpu, struct cgperf_thread_id *thread)
{
	memcpy(thread->name, current->comm, TASK_COMM_LEN);
	thread->named_at = cpu->now;
}

/*
 * The recorded owner is charged, even if the task has since been moved. @next is the
 * plan that will follow, if that is known.
 */
static __always_inline void close_slice(struct cgperf_cpu *cpu, const struct cgperf_plan *next)
{
	struct cgperf_slot *slot;
	unsigned long i = 0;

	if (unlikely(may_have_lost_a_counter(cpu)))
		leave_out_stopped(cpu);
	slot = cpu->slot;

	cpu->slice++;
	charge_time(cpu, slot);
	if (next && cpu->swapping)
		i = charge_and_repoint(cpu, slot, next);
	for (unsigned long nr = slot->plan->nr; i < nr; i++) {
		struct cgperf_counter *counter = slot->plan->counters[i];

		charge(&slot->counts[i], counter, cgperf_counter_read(counter));
		counter->read_in = cpu->slice;
	}

	if (cpu->owner->thread)
		name_thread(cpu, cpu->owner->thread);
	if (unlikely(slot == cpu->table->spare_slot))
		cgperf_spill(cpu->table, cpu->owner);
}

/* Turns go on while a group is short of counters, or we hold one that may not be needed. */
static __always_inline enum cgperf_pace pace_for(const struct cgperf_cpu *cpu,
						 const struct cgperf_plan *plan, bool idle)
{
	if (plan->partial || (cpu->crowded && cpu->nr_held > plan->nr_hardware))
		return idle ? CGPERF_PACE_IDLE : CGPERF_PACE_BUSY;
	/* Stopping and starting at each switch would cost more than a needless turn. */
	return cpu->pace && !idle ? CGPERF_PACE_BUSY : CGPERF_STOPPED;
}

static __always_inline void open_slice(struct cgperf_cpu *cpu, struct cgperf_owner *owner,
				       const struct cgperf_plan *plan)
{
	const struct cgperf_schedule *schedule = owner->schedule;
	enum cgperf_pace pace = pace_for(cpu, plan, schedule->idle);
	struct cgperf_slot *slot = owner->slot;

	if (unlikely(slot->plan != plan))
		slot = cgperf_slot_get(cpu->table, owner, plan);
	cpu->owner = owner;
	cpu->slot = slot;

	/* A thread's key is no cgroup's id, so each switch ends its slice. */
	cpu->same_owner = owner->key;
	/* The short way through a switch neither names a thread nor spills. */
	cpu->same_plan = schedule->by_thread || slot == cpu->table->spare_slot ? NULL : plan;
	if (unlikely(pace != cpu->pace))
		cgperf_cpu_set_pace(cpu, pace);
}

static noinline void open_for(struct cgperf_cpu *cpu, struct task_struct *task, struct cgroup *cgrp)
{
	struct cgperf_owner *owner = cgperf_owner_get(cpu->table, task, cgrp);

	open_slice(cpu, owner, cgperf_plan_load(cpu, owner->schedule));
}

static __always_inline bool is_loaded(const struct cgperf_cpu *cpu, const struct cgperf_plan *plan)
{
	for (unsigned long i = plan->nr; i--;)
		if (plan->counters[i]->read_in != cpu->slice)
			return false;
	return true;
}

/* The long way through a switch. @owner is NULL if the table has none for @task. */
static noinline void change_plan(struct cgperf_cpu *cpu, struct task_struct *task,
				 struct cgroup *cgrp, struct cgperf_owner *owner)
{
	const struct cgperf_plan *plan = owner ? cgperf_plan_cached(cpu, owner->schedule) : NULL;

	close_slice(cpu, plan);
	if (likely(plan && is_loaded(cpu, plan)))
		open_slice(cpu, owner, plan);
	else
		open_for(cpu, task, cgrp);
}

/* The short way: @owner last ran under the plan that is in force, so only the slot changes. */
static noinline void keep_plan(struct cgperf_cpu *cpu, struct cgperf_owner *owner)
{
	struct cgperf_slot *slot = cpu->slot;
	const struct cgperf_plan *plan = slot->plan;

	cpu->same_owner = owner->key;
	cpu->owner = owner;
	cpu->slot = owner->slot;

	charge_time(cpu, slot);
	for (unsigned long i = plan->nr; i--;) {
		struct cgperf_counter *counter = plan->counters[i];

		charge(&slot->counts[i], counter, cgperf_counter_read(counter));
	}
}

/* From one thread to another, the short way serves too. */
static noinline void enter_thread(struct cgperf_cpu *cpu, struct task_struct *task,
				  struct cgroup *cgrp)
{
	struct cgperf_owner *owner = cgperf_thread_find(cpu->table, task, cgrp->kn);
	struct cgperf_thread_id *outgoing = cpu->owner->thread;

	if (unlikely(!owner || !outgoing || owner->slot->plan != cpu->slot->plan ||
		     cpu->slot == cpu->table->spare_slot || may_have_lost_a_counter(cpu))) {
		change_plan(cpu, task, cgrp, owner);
		return;
	}
	keep_plan(cpu, owner);
	name_thread(cpu, outgoing);
}

static __always_inline void hand_over(struct cgperf_cpu *cpu, struct task_struct *next,
				      struct cgroup *cgrp, u64 key)
{
	struct cgperf_owner *owner = cgperf_owner_find(cpu->table, key);

	if (likely(owner && owner->slot->plan == cpu->same_plan && !may_have_lost_a_counter(cpu)))
		keep_plan(cpu, owner);
	else if (owner && owner->schedule->by_thread)
		enter_thread(cpu, next, cgrp);
	else
		change_plan(cpu, next, cgrp, owner);
}

static __always_inline u64 owner_key(const struct task_struct *task, u64 cgroup_id)
{
	return is_idle_task(task) ? CGPERF_IDLE : cgroup_id;
}

/* As in perf, a switch counts for the outgoing cgroup. */
static __always_inline void switch_slices(struct cgperf_cpu *cpu, struct task_struct *next)
{
	struct cgroup *cgrp = task_dfl_cgroup(next);
	u64 id = cgroup_id(cgrp), key = owner_key(next, id);

	cpu->switches++;
	if (key == cpu->same_owner || !cpu->table)
		return;

	cpu->cgroup_switches += id != cpu->cgroup_id;
	cpu->cgroup_id = id;
	hand_over(cpu, next, cgrp, key);
}

static noinline void switch_with_waits(struct cgperf_cpu *cpu, struct task_struct *next)
{
	cgperf_wait_switch(cpu, next);
	switch_slices(cpu, next);
}

/* The sched_switch probe. */
void cgperf_slice_switch(void *cpus, bool preempt, struct task_struct *prev,
			 struct task_struct *next, unsigned int prev_state)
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

	if (!cpu->table || cgroup_id(cgrp) == cpu->cgroup_id)
		return;
	cgperf_wait_settle(cpu);
	cpu->cgroup_id = cgroup_id(cgrp);
	hand_over(cpu, current, cgrp, owner_key(current, cpu->cgroup_id));
}

/* Run @change between two slices. */
void cgperf_slice_change(struct cgperf_cpu *cpu, cgperf_change_fn *change, void *arg)
{
	struct cgroup *cgrp = task_dfl_cgroup(current);

	lockdep_assert_irqs_disabled();

	cgperf_wait_settle(cpu);
	if (cpu->table) {
		close_slice(cpu, NULL);
	} else {
		cpu->slice++;
		cpu->now = local_clock();
	}
	change(cpu, arg);

	cpu->cgroup_id = cgroup_id(cgrp);
	if (cpu->table)
		open_for(cpu, current, cgrp);
}

struct remote_change {
	cgperf_change_fn *change;
	void *arg;
};

static void change_and_replan(struct cgperf_cpu *cpu, void *arg)
{
	const struct remote_change *remote = arg;

	remote->change(cpu, remote->arg);
	cpu->generation++;
}

static void change_here(void *remote)
{
	cgperf_slice_change(this_cpu_ptr(cgperf_cpus), change_and_replan, remote);
}

/*
 * The same from a task on any CPU, after which every plan is made afresh. Going offline
 * waits for @pmu_lock, so the call arrives.
 */
void cgperf_slice_call(struct cgperf_cpu *cpu, cgperf_change_fn *change, void *arg)
{
	struct remote_change remote = { change, arg };

	lockdep_assert_held(&cpu->pmu_lock);
	WARN_ON_ONCE(smp_call_function_single(cpu->id, change_here, &remote, true));
}

static void change_table(struct cgperf_cpu *cpu, void *arg)
{
	struct cgperf_table *old = cpu->table, *table = arg;
	unsigned int id;

	for_each_set_bit(id, cpu->installed, CGPERF_MAX_EVENTS) {
		struct cgperf_counter *counter = cpu->counters[id];

		if (!cpu->swapping || !counter->hardware)
			cgperf_catch_up(cpu, counter);
		counter->advance = counter->last - counter->skipped;
	}

	/* The queue points into the tree. */
	if (!old || !table || old->view.tree != table->view.tree)
		memset(&cpu->queue, 0, sizeof(cpu->queue));

	cpu->retired = old;
	cpu->table = table;
	cpu->same_owner = CGPERF_NOBODY;
	if (table)
		table->began = cpu->now;
	else
		cgperf_cpu_set_pace(cpu, CGPERF_STOPPED);
}

/* Retire the CPU's table and go on in @table, or stop if that is NULL. */
void cgperf_slice_flip(struct cgperf_cpu *cpu, struct cgperf_table *table)
{
	cgperf_slice_change(cpu, change_table, table);
}
