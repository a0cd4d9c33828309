/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Our kernel threads. They are real-time, so that a real-time task of low priority
 * cannot starve them. One of high priority can, so whoever waits for a thread first
 * offers it the waiter's own CPU.
 */
#ifndef CGPERF_WORKER_H
#define CGPERF_WORKER_H

#include <linux/kthread.h>
#include <linux/sched.h>
#include <linux/smp.h>

/* Takes what kthread_create() returned, and returns the same. */
static inline struct task_struct *cgperf_worker_start(struct task_struct *thread)
{
	if (!IS_ERR(thread)) {
		sched_set_fifo(thread);
		wake_up_process(thread);
	}
	return thread;
}

static inline void cgperf_worker_pull(struct task_struct *thread)
{
	set_cpus_allowed_ptr(thread, cpumask_of(raw_smp_processor_id()));
}

static inline void cgperf_worker_stop(struct task_struct *thread)
{
	cgperf_worker_pull(thread);
	kthread_stop(thread);
}

#endif /* CGPERF_WORKER_H */
