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
#include "cpu/slice.h"
#include "cpu/swap.h"
#include "cpu/timer.h"

static __always_inline u64 owner_id(const struct task_struct *task, u64 cgroup_id)
{
	return is_idle_task(task) ? CGPERF_IDLE : cgroup_id;
}

/* Whether a counter that was on still is. If not, no cached plan can be trusted. */
static bool still_on(struct cgperf_cpu *cpu, const struct cgperf_counter *counter)
{
	if (!counter->hardware || cpu->swapping || cgperf_counter_active(counter))
		return true;
	__clear_bit(counter->id, cpu->on);
	cpu->generation++;
	cpu->nr_lost++;
	return false;
}

/*
 * A counter stopped at some unknown point of the open slice. Charge the slice as
 * if it had been off throughout: coverage may be understated, but never overstated.
 */
static noinline void leave_out_stopped(struct cgperf_cpu *cpu)
{
	const struct cgperf_plan *plan = cpu->slot->plan;
	struct cgperf_owner owner = cpu->slot->owner;
	struct cgperf_table *table = cpu->table;
	struct cgperf_slot *slot = NULL;
	DECLARE_EVENT_SET(set);

	bitmap_copy(set, plan->set, CGPERF_MAX_EVENTS);
	for (unsigned int i = 0; i < plan->nr; i++)
		if (!still_on(cpu, plan->counters[i]))
			__clear_bit(plan->counters[i]->id, set);

	plan = cgperf_plan_get(table, set, true, cpu->counters);
	/* The spare does not know its owner well enough to make a slot for it. */
	if (cpu->slot != table->spare_slot)
		slot = cgperf_slot_get(table, &owner, plan);
	cpu->slot = slot ?: cgperf_slot_spare(table, owner.id, owner.kn, plan);
}

static __always_inline bool lost_a_counter(const struct cgperf_cpu *cpu,
					   const struct cgperf_plan *plan)
{
	struct cgperf_counter *const *hardware = cgperf_plan_hardware(plan);

	if (cpu->swapping)
		return false;
	for (unsigned long i = plan->nr_hardware; i--;)
		if (unlikely(!cgperf_counter_active(hardware[i])))
			return true;
	return false;
}

/* The recorded owner is charged, even if the task has since been moved. */
static __always_inline void close_slice(struct cgperf_cpu *cpu)
{
	u64 now = local_clock();
	const struct cgperf_plan *plan;
	struct cgperf_slot *slot;

	if (unlikely(lost_a_counter(cpu, cpu->slot->plan)))
		leave_out_stopped(cpu);
	slot = cpu->slot;
	plan = slot->plan;

	slot->time += now - cpu->now;
	cpu->now = now;
	for (unsigned long i = 0, nr = plan->nr; i < nr; i++) {
		struct cgperf_counter *counter = plan->counters[i];
		u64 value = cgperf_counter_read(counter);

		slot->counts[i] += value - counter->last;
		counter->last = value;
	}

	if (unlikely(slot->owner.thread)) {
		memcpy(slot->owner.thread->name, current->comm, TASK_COMM_LEN);
		slot->owner.thread->named_at = now;
	}
	if (unlikely(slot == cpu->table->spare_slot))
		cgperf_spill(cpu->table);
}

/* Pass over what the counters outside the closed slice's plan have counted. */
static void catch_up_all(struct cgperf_cpu *cpu)
{
	const struct cgperf_plan *old = cpu->slot ? cpu->slot->plan : &cgperf_empty_plan;
	unsigned int id;

	for_each_andnot_bit(id, cpu->on, old->set, CGPERF_MAX_EVENTS)
		if (still_on(cpu, cpu->counters[id]))
			cpu->counters[id]->last = cgperf_counter_read(cpu->counters[id]);
}

/* Get the counters of a cached plan ready to be charged. Returns false if one is not to be had. */
static bool load_plan(struct cgperf_cpu *cpu, const struct cgperf_plan *plan)
{
	const struct cgperf_plan *old = cpu->slot->plan;
	bool must_swap = plan->partial;

	if (plan == old)
		return true;

	for (unsigned int i = 0; i < plan->nr; i++) {
		struct cgperf_counter *counter = plan->counters[i];

		if (!test_bit(counter->id, cpu->on)) {
			must_swap = true;
		} else if (!test_bit(counter->id, old->set)) {
			if (!still_on(cpu, counter))
				return false;
			counter->last = cgperf_counter_read(counter);
		}
	}
	return !cpu->swapping || !must_swap || cgperf_swap_to(cpu, plan);
}

/* At a switch: the cgroup of @merge is about to run, and its groups have @wanted events. */
static void request_counters(struct cgperf_cpu *cpu, const struct cgperf_merge *merge,
			     const unsigned long *wanted)
{
	bool lacking = !bitmap_subset(wanted, cpu->on, CGPERF_MAX_EVENTS);
	struct cgperf_fit fit;

	if (!bitmap_intersects(wanted, cpu->hardware, CGPERF_MAX_EVENTS))
		return;

	if (!cpu->swapping) {
		if (cgperf_turns_note(&cpu->turns, merge->anchor, lacking))
			cgperf_timer_hurry(cpu);
	} else if (lacking) {
		cgperf_cpu_begin_fit(cpu, &fit, &cgperf_swap_ops);
		cgperf_fit_pinned(&fit, merge);
		cgperf_fit_flexible(&fit, merge, cpu->turns.turn);
		cgperf_fit_finish(&fit);
		cgperf_cpu_note_capacity(cpu);
	}
}

/* Run the merge for @task's cgroup, and return the slot for the plan that comes of it. */
static struct cgperf_slot *make_plan(struct cgperf_cpu *cpu, struct task_struct *task,
				     struct cgroup *cgrp)
{
	struct cgperf_table *table = cpu->table;
	struct cgperf_owner owner = { .id = owner_id(task, cgroup_id(cgrp)), .kn = cgrp->kn };
	struct cgroup *deepest = cgrp->ancestors[min(cgrp->level, table->view.tree->depth)];
	bool idle = owner.id == CGPERF_IDLE, partial;
	const struct cgperf_plan *plan;
	struct cgperf_thread_id thread;
	struct cgperf_merge merge;
	struct cgperf_slot *slot;
	DECLARE_EVENT_SET(set);

	cgperf_merge_start(&merge, &table->view, deepest->kn);
	cgperf_merge_events(&merge, set);
	if (!idle && !bitmap_empty(set, CGPERF_MAX_EVENTS))
		request_counters(cpu, &merge, set);
	partial = !bitmap_subset(set, cpu->on, CGPERF_MAX_EVENTS);
	bitmap_and(set, set, cpu->on, CGPERF_MAX_EVENTS);

	if (cpu->by_thread) {
		thread = (struct cgperf_thread_id){
			.task = task,
			.start_time = task->start_time,
			.pid = READ_ONCE(task->thread_pid),
		};
		owner.thread = &thread;
	}
	plan = cgperf_plan_get(table, set, partial, cpu->counters);
	slot = cgperf_slot_get(table, &owner, plan);
	if (!slot)
		return cgperf_slot_spare(table, owner.id, merge.anchor, plan);

	/* Idle makes do with whatever was left on, which is no plan to keep. */
	if (!(idle && partial && cpu->swapping))
		slot->generation = cpu->generation;
	return slot;
}

static void open_slice(struct cgperf_cpu *cpu, struct cgperf_slot *slot)
{
	bool partial = slot->plan->partial;

	cpu->slot = slot;
	cpu->same_owner = cpu->by_thread ? CGPERF_NOBODY : slot->owner.id;
	if (unlikely(partial || cpu->timer_armed))
		cgperf_timer_follow(cpu);
	cpu->same_plan = partial || cpu->timer_armed ? NULL : slot->plan;
}

/* @cached is the slot of @task's cached plan, or NULL. */
static noinline void change_plan(struct cgperf_cpu *cpu, struct task_struct *task,
				 struct cgroup *cgrp, struct cgperf_slot *cached)
{
	if (likely(cached)) {
		if (likely(load_plan(cpu, cached->plan))) {
			open_slice(cpu, cached);
			return;
		}
		cached->generation = 0;
	}
	catch_up_all(cpu);
	open_slice(cpu, make_plan(cpu, task, cgrp));
}

static noinline void hand_over(struct cgperf_cpu *cpu, struct task_struct *next,
			       struct cgroup *cgrp, u64 owner)
{
	struct cgperf_slot *slot;

	close_slice(cpu);

	if (likely(!cpu->by_thread)) {
		slot = cgperf_slot_find(cpu->table, owner, NULL, cpu->generation);
		cpu->same_owner = owner;
	} else {
		slot = cgperf_slot_find(cpu->table, owner, next, cpu->generation);
	}

	if (likely(slot && slot->plan == cpu->same_plan))
		cpu->slot = slot;
	else
		change_plan(cpu, next, cgrp, slot);
}

/* The sched_switch probe. As in perf, a switch counts for the outgoing cgroup. */
void cgperf_slice_switch(void *cpus, bool preempt, struct task_struct *prev,
			 struct task_struct *next, unsigned int prev_state)
{
	struct cgperf_cpu *cpu = this_cpu_ptr((struct cgperf_cpu __percpu __force *)cpus);
	struct cgroup *cgrp = task_dfl_cgroup(next);
	u64 id = cgroup_id(cgrp), owner = owner_id(next, id);

	cpu->switches++;
	if (owner == cpu->same_owner || !cpu->table)
		return;

	cpu->cgroup_switches += id != cpu->cgroup_id;
	cpu->cgroup_id = id;
	hand_over(cpu, next, cgrp, owner);
}

/* Some task has been moved. If it is the one running here, no switch will tell us. */
void cgperf_slice_recheck(void *arg)
{
	struct cgperf_cpu *cpu = arg;
	struct cgroup *cgrp = task_dfl_cgroup(current);

	lockdep_assert_irqs_disabled();

	if (!cpu->table || cgroup_id(cgrp) == cpu->cgroup_id)
		return;
	cpu->cgroup_id = cgroup_id(cgrp);
	hand_over(cpu, current, cgrp, owner_id(current, cpu->cgroup_id));
}

/* Run @change between two slices, and then plan afresh. */
void cgperf_slice_change(struct cgperf_cpu *cpu, cgperf_change_fn *change, void *arg)
{
	struct cgroup *cgrp = task_dfl_cgroup(current);

	lockdep_assert_irqs_disabled();

	if (cpu->table)
		close_slice(cpu);
	else
		cpu->now = local_clock();
	catch_up_all(cpu);

	change(cpu, arg);

	cpu->generation++;
	cpu->cgroup_id = cgroup_id(cgrp);
	if (cpu->table)
		open_slice(cpu, make_plan(cpu, current, cgrp));
}

struct remote_change {
	struct cgperf_cpu *cpu;
	cgperf_change_fn *change;
	void *arg;
};

static void change_here(void *arg)
{
	const struct remote_change *remote = arg;

	cgperf_slice_change(remote->cpu, remote->change, remote->arg);
}

/* The same from a task on any CPU. Going offline waits for @pmu_lock, so the call arrives. */
void cgperf_slice_call(struct cgperf_cpu *cpu, cgperf_change_fn *change, void *arg)
{
	struct remote_change remote = { cpu, change, arg };

	lockdep_assert_held(&cpu->pmu_lock);
	WARN_ON_ONCE(smp_call_function_single(cpu->id, change_here, &remote, true));
}

static void change_table(struct cgperf_cpu *cpu, void *arg)
{
	struct cgperf_table *old = cpu->table, *table = arg;
	unsigned int id;

	for_each_set_bit(id, cpu->installed, CGPERF_MAX_EVENTS)
		cpu->counters[id]->advance = cpu->counters[id]->last - cpu->counters[id]->skipped;

	/* The contenders point into the tree's sessions. */
	if (!old || !table || old->view.tree != table->view.tree)
		cpu->turns.nr = 0;

	cpu->retired = old;
	cpu->table = table;
	cpu->slot = NULL;
	cpu->same_owner = CGPERF_NOBODY;
	if (table)
		cpu->by_thread = table->view.tree->breakdowns & CGPERF_BREAKDOWN_THREAD;
	else
		cgperf_timer_pause(cpu);
}

/* Retire the CPU's table and go on in @table, or stop if that is NULL. */
void cgperf_slice_flip(struct cgperf_cpu *cpu, struct cgperf_table *table)
{
	cgperf_slice_change(cpu, change_table, table);
}
