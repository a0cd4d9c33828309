/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether a runnable task is held back, and so could not have the CPU whoever else wanted it.
 * The scheduler tells a module nothing of that, and its run queues are private. But tasks, and
 * the entities that stand for cgroups on those queues, are public.
 */
#ifndef CGPERF_THROTTLE_H
#define CGPERF_THROTTLE_H

#include "base/compat.h"

/* An entity's copy of its queue's clock is rounded down to a microsecond. */
#define CGPERF_ROUNDING_NS	(4 * NSEC_PER_USEC)

/* This includes deadline tasks. They have an entity too, but cpu.max does not apply to it. */
static __always_inline bool cgperf_is_real_time(const struct task_struct *task)
{
	return task->prio < MAX_RT_PRIO;
}

static __always_inline bool cgperf_is_deadline(const struct task_struct *task)
{
	return task->prio < 0;
}

static __always_inline bool cgperf_deadline_is_throttled(const struct task_struct *task)
{
	return cgperf_is_deadline(task) && task->dl.dl_throttled;
}

/*
 * Whether the real-time @task is out of budget, given that the scheduler has @picked another.
 * That is the only reason to pass it over for an ordinary task, or for idle.
 */
static __always_inline bool cgperf_lacks_budget(const struct task_struct *task,
						const struct task_struct *picked)
{
	return !cgperf_is_real_time(picked) || cgperf_deadline_is_throttled(task);
}

/* When a real-time @task that lacked a budget got one. It has by @now. */
static inline u64 cgperf_budget_came_at(const struct task_struct *task, u64 now)
{
	return cgperf_is_deadline(task) ? min(task->dl.deadline - task->dl.dl_deadline, now) : now;
}

/*
 * The entity, of the ordinary @task or of an ancestor, whose queue cpu.max has throttled; or NULL.
 * The scheduler takes such a queue's cgroup off the queue above, though it has tasks to run. Newer
 * kernels take each task off instead. If @task has gone to sleep, this is for its siblings.
 */
static __always_inline const struct sched_entity *
cgperf_throttled_entity(const struct task_struct *task)
{
	const struct sched_entity *entity = &task->se, *group;

	if (unlikely(cgperf_task_is_throttled(task)))
		return entity;
	for (; (group = cgperf_entity_parent(entity)); entity = group)
		if (unlikely(!group->on_rq && (entity->on_rq || cgperf_entity_tasks(group))))
			break;
	/* A task that is runnable, yet on no such queue, belongs to sched_ext. */
	return unlikely(group) && (task->se.on_rq || !task_is_running(task)) ? entity : NULL;
}

/* Whether the queue of @entity, which is @task's or an ancestor's, has other tasks below it. */
static inline bool cgperf_has_siblings(const struct task_struct *task,
				       const struct sched_entity *entity)
{
	const struct sched_entity *group = cgperf_entity_parent(entity);

	return group && cgperf_entity_tasks(group) > (task->se.on_rq && task_is_running(task));
}

/* The entity, of @task or of an ancestor, that belongs on @queue; or NULL. */
static inline const struct sched_entity *cgperf_entity_on(const struct task_struct *task,
							  const void *queue)
{
	const struct sched_entity *entity = &task->se;

	while (entity && cgperf_entity_queue(entity) != queue)
		entity = cgperf_entity_parent(entity);
	return entity;
}

/*
 * When a throttle ended. Each queue has a clock for load tracking, which stood still at
 * @stopped_at meanwhile, and which has just been copied to @entity, as that was picked or
 * migrated. It runs slowly on a CPU below its top speed, and the end then seems later than it
 * was; no neighbour is blamed for the difference.
 */
static inline u64 cgperf_throttle_ended_at(const struct sched_entity *entity, u64 stopped_at, u64 now)
{
	return now - clamp_t(s64, cgperf_entity_clock(entity) - stopped_at, 0, now);
}

/* Whether the clock of @task, which has just been picked, has ever stood still. */
static inline bool cgperf_was_ever_throttled(const struct task_struct *task)
{
	const struct sched_entity *group = &task->se;

	while (!cgperf_is_real_time(task) && (group = cgperf_entity_parent(group)))
		if ((s64)(cgperf_entity_clock(group) - cgperf_entity_clock(&task->se)) >
		    CGPERF_ROUNDING_NS)
			return true;
	return false;
}

#endif /* CGPERF_THROTTLE_H */
