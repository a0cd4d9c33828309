/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Our kernel threads. They are real-time, so that a real-time task of low priority
 * cannot starve them. One of high priority can, so whoever waits for a thread
 * rescues it first.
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

/*
 * Bring @thread here, as an ordinary task that may go anywhere. This CPU too may
 * have a hog, and the time that the kernel withholds from one is for those alone.
 */
static inline void cgperf_worker_rescue(struct task_struct *thread)
{
	sched_set_normal(thread, 0);
	set_cpus_allowed_ptr(thread, cpumask_of(raw_smp_processor_id()));
	/* A sleeper moves only when it wakes. */
	wake_up_process(thread);
	set_cpus_allowed_ptr(thread, cpu_possible_mask);
}

static inline void cgperf_worker_send_back(struct task_struct *thread, unsigned int cpu)
{
	set_cpus_allowed_ptr(thread, cpumask_of(cpu));
	sched_set_fifo(thread);
}

static inline void cgperf_worker_stop(struct task_struct *thread)
{
	cgperf_worker_rescue(thread);
	kthread_stop(thread);
}

#endif /* CGPERF_WORKER_H */
