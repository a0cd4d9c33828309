// SPDX-License-Identifier: GPL-2.0
/*
 * When cpu.max held back a cgroup on a CPU. The scheduler tells a module neither the start
 * nor the end, and its run queues are private, but the entities on them are public.
 *
 * The start shows as a runnable entity that is off its queue. For the end, each cgroup's
 * queue has a clock for load tracking, which stands still while it is throttled, and which
 * is copied to an entity when that is picked or migrated. So the throttle ended as long
 * ago as that clock has run since. It runs slowly on a CPU below its top speed, and the end
 * then seems later than it was; no neighbour is blamed for the difference.
 */
#include <linux/hash.h>
#include <linux/sched/clock.h>

#include "wait/throttle.h"

/* An entity's copy of the clock is rounded down to a microsecond. */
#define ROUNDING_NS	(4 * NSEC_PER_USEC)

static unsigned int bucket_of(const struct cgperf_throttles *throttles, const void *queue)
{
	return hash_ptr(queue, ilog2(ARRAY_SIZE(throttles->buckets)));
}

#define numbered(throttles, number) \
	(&(throttles)->ring[(number) % ARRAY_SIZE((throttles)->ring)])

/*
 * The number of the newest throttle of @queue that began before @before, or 0. The CPU's
 * own interrupts ask without the runqueue lock; they may miss one, but never loop.
 */
static u64 newest_of(const struct cgperf_throttles *throttles, const void *queue, u64 before)
{
	u64 number = READ_ONCE(throttles->buckets[bucket_of(throttles, queue)]);

	while (number && throttles->newest - number < ARRAY_SIZE(throttles->ring)) {
		const struct cgperf_throttle *throttle = numbered(throttles, number);

		if (throttle->queue == queue && throttle->from < before)
			return number;
		number = min(READ_ONCE(throttle->older), number - 1);
	}
	return 0;
}

static struct cgperf_throttle *still_open(struct cgperf_throttles *throttles,
					  const struct sched_entity *entity)
{
	u64 number = newest_of(throttles, cgperf_entity_queue(entity), U64_MAX);

	return number && !numbered(throttles, number)->to ? numbered(throttles, number) : NULL;
}

/*
 * The queue that @entity belongs on may still be throttled. Returns whether that is known.
 * Newer kernels let its clock run while one of its tasks is still in the kernel.
 */
bool cgperf_throttle_prolong(struct cgperf_throttles *throttles, const struct sched_entity *entity)
{
	struct cgperf_throttle *throttle = still_open(throttles, entity);

	if (throttle)
		throttle->stopped_at = max(throttle->stopped_at, cgperf_entity_clock(entity));
	return throttle;
}

/* The queue that @entity belongs on is throttled. */
void cgperf_throttle_open(struct cgperf_throttles *throttles, const struct sched_entity *entity)
{
	u64 *bucket = &throttles->buckets[bucket_of(throttles, cgperf_entity_queue(entity))];
	struct cgperf_throttle *throttle;
	u64 now;

	if (cgperf_throttle_prolong(throttles, entity))
		return;

	now = local_clock();
	throttle = numbered(throttles, ++throttles->newest);
	if (throttle->queue) {
		throttles->blind_until = max(throttles->blind_until, throttle->to ?: now);
		throttles->nr_open -= !throttle->to;
	}
	*throttle = (struct cgperf_throttle){
		.queue = cgperf_entity_queue(entity),
		.from = now,
		.stopped_at = cgperf_entity_clock(entity),
		.older = *bucket,
	};
	WRITE_ONCE(*bucket, throttles->newest);
	throttles->nr_open++;
}

/* @task has just been picked to run, or taken off its queue to migrate. */
void cgperf_throttle_close(struct cgperf_throttles *throttles, const struct task_struct *task)
{
	const struct sched_entity *entity = &task->se;

	if (!cgperf_may_be_throttled(task) || cgperf_task_will_throttle(task) ||
	    cgperf_task_escapes_throttle(task))
		return;

	for (; cgperf_entity_parent(entity); entity = cgperf_entity_parent(entity)) {
		struct cgperf_throttle *throttle = still_open(throttles, entity);
		s64 length, free_for;

		if (!throttle)
			continue;
		length = local_clock() - throttle->from;
		free_for = max_t(s64, cgperf_entity_clock(entity) - throttle->stopped_at, 0);
		throttle->to = throttle->from + max_t(s64, length - free_for, 0);
		throttles->last_end = max(throttles->last_end, throttle->to);
		throttles->nr_open--;
	}
}

/* Narrow the span to the last part of it in which @task was held back, if there is one. */
bool cgperf_throttle_find(const struct cgperf_throttles *throttles, const struct task_struct *task,
			  u64 *from, u64 *to)
{
	const struct sched_entity *entity = &task->se;
	u64 start = *from, end = *from;

	if (!cgperf_may_be_throttled(task))
		return false;
	for (; cgperf_entity_parent(entity); entity = cgperf_entity_parent(entity)) {
		u64 number = newest_of(throttles, cgperf_entity_queue(entity), *to);
		u64 began = READ_ONCE(numbered(throttles, number)->from);
		u64 ended = min(READ_ONCE(numbered(throttles, number)->to) ?: *to, *to);

		if (number && ended > end && began < ended) {
			start = max(began, *from);
			end = ended;
		}
	}
	if (end == *from)
		return false;
	*from = start;
	*to = end;
	return true;
}

/*
 * Whether the clock of @task, which has just been copied to it, has ever stood still, and so
 * is behind an ancestor's.
 */
bool cgperf_was_ever_throttled(const struct task_struct *task)
{
	const struct sched_entity *group = &task->se;

	while (cgperf_may_be_throttled(task) && (group = cgperf_entity_parent(group)))
		if ((s64)(cgperf_entity_clock(group) - cgperf_entity_clock(&task->se)) > ROUNDING_NS)
			return true;
	return false;
}
