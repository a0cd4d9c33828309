// SPDX-License-Identifier: GPL-2.0
/* Puts probes on the kernel's tracepoints and takes them off, with no wait that cannot be killed. */
#include <linux/sched/signal.h>

#include "base/compat.h"
#include "base/locks.h"
#include "count/tracepoints.h"
#include "cpu/cpu.h"

/*
 * The grace periods that began when a probe was last taken off. They have no lock: after a
 * race, the kernel itself waits for whatever is left.
 */
static struct {
	bool begun;
	unsigned long rcu, srcu;
} grace;

static void __init match(struct tracepoint *tracepoint, void *probes)
{
	for (struct cgperf_probe *probe = probes; probe->name; probe++)
		if (!strcmp(tracepoint->name, probe->name))
			probe->tracepoint = tracepoint;
}

/* Tracepoints are not exported, so the caller must check the type of each probe. */
int __init cgperf_tracepoints_find(struct cgperf_probe *probes)
{
	for_each_kernel_tracepoint(match, probes);
	for (const struct cgperf_probe *probe = probes; probe->name; probe++)
		if (!probe->tracepoint)
			return -ENODEV;
	return 0;
}

/*
 * A tracepoint that has lost its last probe takes no new one before these grace periods have
 * passed. The kernel's own wait for them cannot be killed, and a real-time hog on any CPU can
 * make it last for ever.
 */
static int await_grace(void)
{
	/* Pairs with cgperf_tracepoints_detach(). */
	if (!smp_load_acquire(&grace.begun))
		return 0;
	/*
	 * A hog on another CPU does not hold up an expedited grace period, but for PREEMPT_RT.
	 * If another was under way at the time, it takes two.
	 */
	while (CGPERF_POLL_SEES_EXPEDITED && !poll_state_synchronize_rcu(READ_ONCE(grace.rcu)))
		synchronize_rcu_expedited();
	/* SRCU is driven by a work item, which may be queued behind the hog. */
	while (!poll_state_synchronize_rcu(READ_ONCE(grace.rcu)) ||
	       !cgperf_tracepoint_grace_ended(READ_ONCE(grace.srcu))) {
		if (fatal_signal_pending(current))
			return CGPERF_KILLED;
		schedule_timeout_killable(1);
	}
	return 0;
}

/*
 * Our probes come after other tracers', so sched:sched_switch counts for the outgoing cgroup.
 * They all get cgperf_cpus as their data. So removing one waits for no grace period, as
 * removing the first of several would if their data differed.
 *
 * After a failure, those that were attached still are.
 */
int cgperf_tracepoints_attach(struct cgperf_probe *probes)
{
	for (struct cgperf_probe *probe = probes; probe->name; probe++) {
		int err;

		if (probe->attached)
			continue;
		err = await_grace() ?:
		      tracepoint_probe_register_prio(probe->tracepoint, probe->function,
						     (void __force *)cgperf_cpus,
						     TRACEPOINT_DEFAULT_PRIO - 1);
		if (err)
			return err;
		probe->attached = true;
	}
	return 0;
}

/* They may still be running when this returns. */
void cgperf_tracepoints_detach(struct cgperf_probe *probes)
{
	for (struct cgperf_probe *probe = probes; probe->name; probe++) {
		if (!probe->attached)
			continue;
		tracepoint_probe_unregister(probe->tracepoint, probe->function,
					    (void __force *)cgperf_cpus);
		probe->attached = false;
		WRITE_ONCE(grace.rcu, start_poll_synchronize_rcu());
		WRITE_ONCE(grace.srcu, cgperf_tracepoint_grace_begin());
		/* Whoever sees this sees real cookies. */
		smp_store_release(&grace.begun, true);
	}
}
