// SPDX-License-Identifier: GPL-2.0
/* The tracepoint probes. They are registered only while a session counts. */
#include <linux/cgroup.h>
#include <linux/tracepoint.h>
#include <trace/events/cgroup.h>
#include <trace/events/sched.h>

#include "base/locks.h"
#include "cpu/probes.h"
#include "cpu/slice.h"

/*
 * Tell every counted CPU, not only those where a moved thread is seen running:
 * another may be switching to one right now, having read its old cgroup.
 * cgroup_mutex serializes us, and a call that is still pending serves as well.
 */
static void task_moved(void *cpus, struct cgroup *cgrp, const char *path,
		       struct task_struct *task, bool threadgroup)
{
	unsigned int cpu;

	if (cgrp->root != &cgrp_dfl_root)
		return;

	/* Either we see a CPU's bit, or its first flip sees the move. Pairs with the IPI. */
	smp_mb();
	preempt_disable();
	for_each_cpu_and(cpu, &cgperf_counted, cpu_online_mask)
		smp_call_function_single_async(cpu, &cgperf_cpu(cpu)->moved_csd);
	preempt_enable();
}

/* A cgroup that comes and goes between two reads gets its row, even if it never ran. */
static void cgroup_removed(void *cpus, struct cgroup *cgrp, const char *path)
{
	struct cgperf_table *table;
	unsigned long flags;

	if (cgrp->root != &cgrp_dfl_root)
		return;

	local_irq_save(flags);
	table = this_cpu_ptr(cgperf_cpus)->table;
	if (table && table->view.tree->breakdowns & CGPERF_BREAKDOWN_CGROUP)
		cgperf_owner_remember(table, cgrp->kn);
	local_irq_restore(flags);
}

static struct probe {
	const char *name;
	void *function;
	struct tracepoint *tracepoint;
	bool registered;		/* under cgperf_config_lock */
} probes[] = {
	{ "cgroup_attach_task", task_moved },
	{ "cgroup_rmdir", cgroup_removed },
	{ "sched_switch", cgperf_slice_switch },
};

static void __init match_tracepoint(struct tracepoint *tracepoint, void *unused)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(probes); i++)
		if (!strcmp(tracepoint->name, probes[i].name))
			probes[i].tracepoint = tracepoint;
}

int __init cgperf_probes_init(void)
{
	/* The tracepoints are not exported, so registering cannot check the types. */
	check_trace_callback_type_cgroup_attach_task(task_moved);
	check_trace_callback_type_cgroup_rmdir(cgroup_removed);
	check_trace_callback_type_sched_switch(cgperf_slice_switch);

	for_each_kernel_tracepoint(match_tracepoint, NULL);
	for (unsigned int i = 0; i < ARRAY_SIZE(probes); i++)
		if (!probes[i].tracepoint)
			return -ENODEV;
	return 0;
}

/*
 * The low priority puts us after perf's probes, so that sched:sched_switch counts
 * for the outgoing cgroup. After a failure, those that were registered still are.
 */
int cgperf_probes_register(void)
{
	cgperf_assert_may_open_events();

	for (struct probe *probe = probes; probe < probes + ARRAY_SIZE(probes); probe++) {
		int err;

		if (probe->registered)
			continue;
		err = tracepoint_probe_register_prio(probe->tracepoint, probe->function,
						     (void __force *)cgperf_cpus,
						     TRACEPOINT_DEFAULT_PRIO - 1);
		if (err)
			return err;
		probe->registered = true;
	}
	return 0;
}

/* A probe that is still running finds no table, so there is no need to wait for it. */
void cgperf_probes_unregister(void)
{
	cgperf_assert_may_open_events();

	for (struct probe *probe = probes; probe < probes + ARRAY_SIZE(probes); probe++) {
		if (probe->registered)
			tracepoint_probe_unregister(probe->tracepoint, probe->function,
						    (void __force *)cgperf_cpus);
		probe->registered = false;
	}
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
