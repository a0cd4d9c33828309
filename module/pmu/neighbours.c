// SPDX-License-Identifier: GPL-2.0
/*
 * Other users' pinned events. One that loses its counter stays dead until its owner
 * notices, so we look for them before we take a counter.
 *
 * The looking is done on the events' CPU, with interrupts off. The perf core changes
 * its lists of active events only in that way, so they need no lock.
 */
#include "base/compat.h"
#include "pmu/neighbours.h"

#define for_each_pinned_neighbour(other, event) \
	list_for_each_entry(other, cgperf_pinned_active(event), active_list)

static bool is_neighbour(const struct perf_event *other, const struct perf_event *event)
{
	return other->pmu == event->pmu && !cgperf_event_is_ours(other);
}

/*
 * Whether enabling our pinned @event could push another user's off the PMU. The core
 * places a CPU's pinned events oldest first, and only then those of the running task.
 * A task that is not running holds no counter, and so its events cannot be seen here.
 */
bool cgperf_could_evict(const struct perf_event *event)
{
	const struct perf_event_context *task =
		container_of(event->ctx, struct perf_cpu_context, ctx)->task_ctx;
	const struct perf_event *other;

	lockdep_assert_irqs_disabled();

	for_each_pinned_neighbour(other, event)
		if (is_neighbour(other, event) && other->group_index > event->group_index)
			return true;
	return task && !RB_EMPTY_ROOT(&task->pinned_groups.tree);
}

/*
 * The NMI watchdog gives up its counter while it is restarted, and dies if that is
 * gone when it returns. A stand-in needs the same counter, and so can show whether one
 * is left. It never counts. Returns NULL if there can be no such watchdog.
 */
struct cgperf_counter *cgperf_stand_in_create(unsigned int cpu)
{
	static const struct cgperf_event cycles = {
		.key = {
			.type = PERF_TYPE_HARDWARE,
			.config = PERF_COUNT_HW_CPU_CYCLES,
			.exclude = CGPERF_EXCLUDE_GUEST,
		},
		.source = CGPERF_SOURCE_HARDWARE,
		.id = CGPERF_STAND_IN,
	};
	struct cgperf_counter *stand_in;

	if (!IS_ENABLED(CONFIG_HARDLOCKUP_DETECTOR_PERF))
		return NULL;
	stand_in = cgperf_counter_create(&cycles, cpu);
	return IS_ERR(stand_in) && cgperf_event_is_absent(PTR_ERR(stand_in)) ? NULL : stand_in;
}

/* The watchdog samples cycles. An event that the kernel made has -1 for its owner. */
bool cgperf_watchdog_is_on(const struct cgperf_counter *stand_in)
{
	struct perf_event *other;

	lockdep_assert_irqs_disabled();

	for_each_pinned_neighbour(other, stand_in->event)
		if (is_neighbour(other, stand_in->event) && is_sampling_event(other) &&
		    IS_ERR(READ_ONCE(other->owner)))
			return true;
	return false;
}
