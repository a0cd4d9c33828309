// SPDX-License-Identifier: GPL-2.0
/*
 * A watch tells how many tasks of one cgroup wait for one CPU right now. A module cannot see the
 * run queues, so probes keep the pids of the cgroup's tasks that are queued there. Those are only
 * hints: a read looks each one up under RCU, and judges the task as it is. So a watch holds no
 * task and no cgroup, and a stale hint does no harm.
 *
 * The probes run under the scheduler's locks, and a read may be in an NMI. Neither takes a lock.
 */
#include <linux/cgroup.h>
#include <linux/mm.h>
#include <linux/rculist.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <trace/events/cgroup.h>
#include <trace/events/sched.h>

#include "base/compat.h"
#include "count/tracepoints.h"
#include "gauge/pids.h"
#include "gauge/watch.h"
#include "wait/throttle.h"
#include "wait/waiters.h"

struct cgperf_watch {
	struct hlist_node node;		/* in its CPU's list */
	struct rcu_head rcu;
	u64 cgroup;			/* its id */
	int level;			/* of the cgroup */
	unsigned int cpu;
	bool incomplete;		/* a task found no room since the last read */
	struct cgperf_pids queued;
};

/* This guards the lists, the count and the probes' registration. See base/locks.h. */
static DEFINE_MUTEX(watches_lock);
static DEFINE_PER_CPU(struct hlist_head, watches);
static unsigned int nr_watches;

static bool covers(const struct cgperf_watch *watch, struct task_struct *task)
{
	struct cgroup *ancestor = cgroup_ancestor(task_dfl_cgroup(task), watch->level);

	return ancestor && cgroup_id(ancestor) == watch->cgroup;
}

static void add_hint(struct cgperf_watch *watch, const struct task_struct *task)
{
	if (!cgperf_pids_add(&watch->queued, task->pid))
		WRITE_ONCE(watch->incomplete, true);
}

static void note_task(struct task_struct *task, unsigned int cpu, bool queued)
{
	struct cgperf_watch *watch;

	if (!task->pid)
		return;
	rcu_read_lock();
	hlist_for_each_entry_rcu(watch, per_cpu_ptr(&watches, cpu), node) {
		if (!covers(watch, task))
			continue;
		if (queued)
			add_hint(watch, task);
		else
			cgperf_pids_remove(&watch->queued, task->pid);
	}
	rcu_read_unlock();
}

static bool is_queued(const struct task_struct *task)
{
	return READ_ONCE(task->on_rq) && task_is_running(task);
}

/* A task that stays runnable is added again, in case a race with a move has lost its hint. */
static void task_switched(void *unused, CGPERF_SWITCH_ARGS)
{
	note_task(prev, smp_processor_id(), preempt || task_is_running(prev));
}

static void task_woken(void *unused, struct task_struct *task)
{
	note_task(task, task_cpu(task), true);
}

static void task_migrating(void *unused, struct task_struct *task, int destination)
{
	note_task(task, task_cpu(task), false);
	if (is_queued(task))
		note_task(task, destination, true);
}

static void task_moved(void *unused, struct cgroup *cgrp, const char *path,
		       struct task_struct *task, bool threadgroup)
{
	struct task_struct *thread;

	rcu_read_lock();
	if (threadgroup) {
		for_each_thread(task, thread)
			if (is_queued(thread))
				note_task(thread, task_cpu(thread), true);
	} else if (is_queued(task)) {
		note_task(task, task_cpu(task), true);
	}
	rcu_read_unlock();
}

/* One that is still running when it is detached is waited for as the module is unloaded. */
static struct cgperf_probe probes[] = {
	{ "sched_switch", task_switched },
	{ "sched_migrate_task", task_migrating },
	{ "sched_wakeup", task_woken },
	{ "sched_wakeup_new", task_woken },
	{ "cgroup_attach_task", task_moved },
	{ }
};

int __init cgperf_watches_init(void)
{
	check_trace_callback_type_sched_switch(task_switched);
	check_trace_callback_type_sched_migrate_task(task_migrating);
	check_trace_callback_type_sched_wakeup(task_woken);
	check_trace_callback_type_sched_wakeup_new(task_woken);
	check_trace_callback_type_cgroup_attach_task(task_moved);

	return cgperf_tracepoints_find(probes);
}

static int publish(struct cgperf_watch *watch)
{
	int err = mutex_lock_killable(&watches_lock);

	if (err)
		return err;
	/* This can fail only for the first watch. */
	err = cgperf_tracepoints_attach(probes);
	if (err) {
		cgperf_tracepoints_detach(probes);
	} else {
		nr_watches++;
		hlist_add_head_rcu(&watch->node, per_cpu_ptr(&watches, watch->cpu));
	}
	mutex_unlock(&watches_lock);
	return err;
}

/* No probe tells of a task that is waiting already. */
static void add_queued_tasks(struct cgperf_watch *watch)
{
	struct task_struct *process, *thread;

	rcu_read_lock();
	for_each_process_thread(process, thread)
		if (is_queued(thread) && task_cpu(thread) == watch->cpu && covers(watch, thread))
			add_hint(watch, thread);
	rcu_read_unlock();
}

/* @cgroup is an id, which must be within the caller's cgroup namespace. */
struct cgperf_watch *cgperf_watch_create(u64 cgroup, unsigned int cpu)
{
	struct cgroup *cgrp = cgroup_get_from_id(cgroup);
	struct cgperf_watch *watch;
	int level, err;

	if (IS_ERR_OR_NULL(cgrp))
		return ERR_PTR(-ENOENT);
	level = cgrp->level;
	cgroup_put(cgrp);

	watch = kvzalloc_node(sizeof(*watch), GFP_KERNEL_ACCOUNT | __GFP_NOWARN, cpu_to_node(cpu));
	if (!watch)
		return ERR_PTR(-ENOMEM);
	watch->cgroup = cgroup;
	watch->level = level;
	watch->cpu = cpu;
	err = publish(watch);
	if (err) {
		kvfree(watch);
		return ERR_PTR(err);
	}
	add_queued_tasks(watch);
	return watch;
}

void cgperf_watch_destroy(struct cgperf_watch *watch)
{
	mutex_lock(&watches_lock);
	hlist_del_rcu(&watch->node);
	if (!--nr_watches)
		cgperf_tracepoints_detach(probes);
	mutex_unlock(&watches_lock);
	kvfree_rcu(watch, rcu);
}

/* Whether @task, which is queued on this CPU, could not run even if the CPU were free. */
static bool is_throttled(const struct task_struct *task)
{
	if (cgperf_is_deadline(task))
		return cgperf_deadline_is_throttled(task);
	/* Only a throttle lets a lesser task keep the CPU, and not be asked to give it up. */
	if (cgperf_is_real_time(task))
		return task->prio < current->prio && !need_resched();
	/* Entities are freed by RCU. */
	return cgperf_task_will_throttle(task) || cgperf_throttled_entity(task);
}

static bool is_waiting(void *data, pid_t pid)
{
	struct task_struct *task = cgperf_task_with_pid(pid);
	struct cgperf_watch *watch = data;

	/* No probe would remove these. */
	if (!task || !covers(watch, task)) {
		cgperf_pids_remove(&watch->queued, pid);
		return false;
	}
	return task != current && task_cpu(task) == watch->cpu && is_queued(task) &&
	       !is_throttled(task);
}

/* On the watch's CPU, with interrupts off. See cgperf-waiting.h for the result. */
u64 cgperf_watch_read(struct cgperf_watch *watch)
{
	u64 count;

	rcu_read_lock();
	count = cgperf_pids_count(&watch->queued, is_waiting, watch);
	rcu_read_unlock();
	if (unlikely(READ_ONCE(watch->incomplete))) {
		WRITE_ONCE(watch->incomplete, false);
		count += CGPERF_WAITING_INCOMPLETE;
	}
	return count;
}
