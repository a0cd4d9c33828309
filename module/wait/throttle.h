/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_THROTTLE_H
#define CGPERF_THROTTLE_H

#include "base/compat.h"

/* A stretch of time in which cpu.max held back one cgroup's tasks on one CPU. */
struct cgperf_throttle {
	const void *queue;		/* the cgroup's run queue: a key, never dereferenced */
	u64 from, to;			/* @to is 0 until the end has been seen */
	u64 stopped_at;			/* by the queue's own clock */
	u64 older;			/* the number of the one before it in its bucket */
};

/* The latest throttles of one CPU. They are written under its runqueue lock. */
struct cgperf_throttles {
	u64 newest;			/* they are numbered from 1 */
	unsigned int nr_open;
	u64 last_end;
	u64 blind_until;		/* one that ended before this may be missing */
	u64 buckets[256];		/* the number of the newest, by hash of its queue */
	struct cgperf_throttle ring[256];
};

bool cgperf_throttle_prolong(struct cgperf_throttles *throttles, const struct sched_entity *entity);
void cgperf_throttle_open(struct cgperf_throttles *throttles, const struct sched_entity *entity);
void cgperf_throttle_close(struct cgperf_throttles *throttles, const struct task_struct *task);
bool cgperf_throttle_find(const struct cgperf_throttles *throttles, const struct task_struct *task,
			  u64 *from, u64 *to);
bool cgperf_was_ever_throttled(const struct task_struct *task);

/* A real-time task has an entity too, but cpu.max does not apply to it. */
static __always_inline bool cgperf_may_be_throttled(const struct task_struct *task)
{
	return task->prio >= MAX_RT_PRIO;
}

/*
 * @task has just left its CPU, or been queued on it. Note if it, or a sibling, is held back.
 * The scheduler does that by taking a runnable entity off its run queue: the throttled
 * cgroup's own, or on newer kernels each task's.
 */
static __always_inline void cgperf_throttle_watch(struct cgperf_throttles *throttles,
						  const struct task_struct *task)
{
	const struct sched_entity *entity = &task->se, *group;

	if (!cgperf_may_be_throttled(task))
		return;
	if (unlikely(cgperf_task_is_throttled(task)))
		cgperf_throttle_open(throttles, entity);
	else if (unlikely(cgperf_task_will_throttle(task)))
		cgperf_throttle_prolong(throttles, entity);
	for (; (group = cgperf_entity_parent(entity)); entity = group)
		if (unlikely(!group->on_rq && (entity->on_rq || cgperf_entity_tasks(group))))
			cgperf_throttle_open(throttles, entity);
}

#endif /* CGPERF_THROTTLE_H */
