// SPDX-License-Identifier: GPL-2.0
/* These probes on tracepoints are registered only while some session needs them. */
#include <linux/cgroup.h>
#include <linux/sched/signal.h>
#include <linux/tracepoint.h>
#include <trace/events/cgroup.h>
#include <trace/events/sched.h>

#include "base/compat.h"
#include "base/locks.h"
#include "count/poll.h"
#include "count/probes.h"
#include "count/slice.h"
#include "count/tracepoints.h"
#include "place/turn.h"
#include "wait/wait.h"

/*
 * A task that is only queued counts too: its CPU may be switching to it right now, having
 * read its old cgroup. One that is woken or migrated after this will be seen in the new.
 * A call that is still pending serves as well as another.
 */
static void recheck_cpu_of(const struct task_struct *task)
{
	unsigned int cpu;

	if (!READ_ONCE(task->on_rq)) {
		/* A task that blocks leaves the queue first, and then the CPU. */
		smp_rmb();
		if (!cgperf_task_on_cpu(task))
			return;
	}
	/* Its CPU is set before it is queued there. */
	smp_rmb();
	cpu = task_cpu(task);
	if (cpumask_test_cpu(cpu, &cgperf_counted) && cpu_online(cpu))
		smp_call_function_single_async(cpu, &cgperf_cpu(cpu)->moved_csd);
}

/* cgroup_mutex serializes the calls. */
static void task_moved(void *cpus, struct cgroup *cgrp, const char *path,
		       struct task_struct *task, bool threadgroup)
{
	const struct task_struct *thread;

	if (cgrp->root != &cgrp_dfl_root)
		return;

	/*
	 * Either we see that the task may be running, and that its CPU counts, or that CPU
	 * sees the move. Pairs with the barrier in schedule(), and with the flip's interrupt.
	 */
	smp_mb();
	preempt_disable();
	rcu_read_lock();
	if (threadgroup)
		for_each_thread(task, thread)
			recheck_cpu_of(thread);
	else
		recheck_cpu_of(task);
	rcu_read_unlock();
	preempt_enable();
}

/* Written under cgroup_mutex, after the cgroup has come online or gone offline. */
static unsigned long nr_cgroup_events;

/* A number that changes whenever a cgroup is made or removed, while any session counts. */
unsigned long cgperf_cgroup_events(void)
{
	/* Pairs with count_cgroup_event(). */
	return smp_load_acquire(&nr_cgroup_events);
}

static void count_cgroup_event(void *cpus, struct cgroup *cgrp, const char *path)
{
	if (cgrp->root != &cgrp_dfl_root)
		return;
	/* Whoever sees the new number sees the cgroup's new state. */
	smp_store_release(&nr_cgroup_events, nr_cgroup_events + 1);
}

static void cgroup_made(void *cpus, struct cgroup *cgrp, const char *path)
{
	count_cgroup_event(cpus, cgrp, path);
	cgperf_turns_note_new_cgroup();
}

/* A cgroup that comes and goes between two reads gets its row, even if it never ran. */
static void cgroup_removed(void *cpus, struct cgroup *cgrp, const char *path)
{
	struct cgperf_table *table;
	unsigned long flags;

	if (cgrp->root != &cgrp_dfl_root)
		return;

	count_cgroup_event(cpus, cgrp, path);
	local_irq_save(flags);
	table = this_cpu_ptr(cgperf_cpus)->slice.table;
	if (table && table->view.tree->breakdowns & CGPERF_BREAKDOWN_CGROUP)
		cgperf_owner_remember(table, cgrp->kn);
	local_irq_restore(flags);
}

/* Both lists are under cgperf_config_lock. */
static struct cgperf_probe for_counts[] = {
	{ "cgroup_attach_task", task_moved },
	{ "cgroup_mkdir", cgroup_made },
	/* A mkdir that fails half way fires only this. */
	{ "cgroup_release", count_cgroup_event },
	{ "cgroup_rmdir", cgroup_removed },
	{ "sched_switch", cgperf_slice_switch },
	{ "sched_process_exec", cgperf_poll_exec },
	{ }
};

static struct cgperf_probe for_waits[] = {
	{ "sched_migrate_task", cgperf_wait_migrate },
	{ "sched_wakeup", cgperf_wait_woken },
	{ "sched_wakeup_new", cgperf_wait_woken },
	{ }
};

int __init cgperf_probes_init(void)
{
	/* The tracepoints are not exported, so registering cannot check the types. */
	check_trace_callback_type_cgroup_attach_task(task_moved);
	check_trace_callback_type_cgroup_mkdir(cgroup_made);
	check_trace_callback_type_cgroup_release(count_cgroup_event);
	check_trace_callback_type_cgroup_rmdir(cgroup_removed);
	check_trace_callback_type_sched_switch(cgperf_slice_switch);
	check_trace_callback_type_sched_process_exec(cgperf_poll_exec);
	check_trace_callback_type_sched_wakeup(cgperf_wait_woken);
	check_trace_callback_type_sched_wakeup_new(cgperf_wait_woken);
	check_trace_callback_type_sched_migrate_task(cgperf_wait_migrate);

	return cgperf_tracepoints_find(for_counts) ?: cgperf_tracepoints_find(for_waits);
}

/* After a failure, those that were registered still are. */
int cgperf_probes_register(enum cgperf_level level)
{
	int err = 0;

	cgperf_assert_may_open_events();

	if (level >= CGPERF_LEVEL_COUNTS)
		err = cgperf_tracepoints_attach(for_counts);
	if (!err && level >= CGPERF_LEVEL_WAITS)
		err = cgperf_tracepoints_attach(for_waits);
	return err;
}

/*
 * Keep only the probes of @level. A probe that is still running finds no table, and what else
 * it uses is freed by RCU, so there is no need to wait for it.
 */
void cgperf_probes_trim(enum cgperf_level level)
{
	cgperf_assert_may_open_events();

	if (level < CGPERF_LEVEL_COUNTS)
		cgperf_tracepoints_detach(for_counts);
	if (level < CGPERF_LEVEL_WAITS)
		cgperf_tracepoints_detach(for_waits);
}

void cgperf_probes_exit(void)
{
	unsigned int cpu;

	tracepoint_synchronize_unregister();

	/* A call is unlocked just before it runs, with interrupts off; RCU covers that. */
	for_each_possible_cpu(cpu)
		while (READ_ONCE(cgperf_cpu(cpu)->moved_csd.node.u_flags) & CSD_FLAG_LOCK)
			cond_resched();
	synchronize_rcu();
}
