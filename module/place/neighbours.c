// SPDX-License-Identifier: GPL-2.0
/*
 * Other users' pinned events. Such an event stays dead if it loses its counter, until its owner
 * notices, so we look for them before we take a counter.
 *
 * The looking is done on the events' CPU, with interrupts off. The perf core changes
 * its lists of active events only in that way, so they need no lock.
 */
#include "base/compat.h"
#include "place/neighbours.h"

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
 * gone when it returns. The reserve needs the same counter, and so can show whether that
 * is left. It never counts. Returns NULL if there can be no such watchdog.
 */
struct cgperf_counter *cgperf_watchdog_reserve_create(unsigned int cpu)
{
	static const struct cgperf_event cycles = {
		.key = {
			.type = PERF_TYPE_HARDWARE,
			.config = PERF_COUNT_HW_CPU_CYCLES,
			.exclude = CGPERF_EXCLUDE_GUEST,
		},
		.source = CGPERF_SOURCE_HARDWARE,
		.id = CGPERF_WATCHDOG_RESERVE,
	};
	struct cgperf_counter *reserve;

	if (!IS_ENABLED(CONFIG_HARDLOCKUP_DETECTOR_PERF))
		return NULL;
	reserve = cgperf_counter_create(&cycles, cpu);
	return IS_ERR(reserve) && cgperf_event_is_absent(PTR_ERR(reserve)) ? NULL : reserve;
}

/* The watchdog samples cycles. An event that the kernel made has -1 for its owner. */
bool cgperf_watchdog_is_on(const struct cgperf_counter *reserve)
{
	struct perf_event *other;

	lockdep_assert_irqs_disabled();

	for_each_pinned_neighbour(other, reserve->event)
		if (is_neighbour(other, reserve->event) && is_sampling_event(other) &&
		    IS_ERR(READ_ONCE(other->owner)))
			return true;
	return false;
}
