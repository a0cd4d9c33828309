// SPDX-License-Identifier: GPL-2.0
/* The perf PMU that cgperf-waiting.h describes. Each event is one watch, and pins the module. */
#include <linux/module.h>
#include <linux/perf_event.h>

#include "cgperf-waiting.h"
#include "gauge/gauge.h"
#include "gauge/watch.h"

static void gauge_destroy(struct perf_event *event)
{
	cgperf_watch_destroy(event->pmu_private);
	/* The core's path for an event that it refuses after all could call this twice. */
	event->destroy = NULL;
}

static int gauge_event_init(struct perf_event *event)
{
	const struct perf_event *leader = event->group_leader;
	struct cgperf_watch *watch;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	/* If loading fails, the module is freed though an event pins it. */
	if (READ_ONCE(THIS_MODULE->state) != MODULE_STATE_LIVE)
		return -ENODEV;
	/* The core checks the CPU and the caller's rights only later. A leader has passed that. */
	if (leader == event || leader->cpu != event->cpu || is_sampling_event(event) ||
	    (leader->attach_state | event->attach_state) & PERF_ATTACH_TASK)
		return -EINVAL;

	watch = cgperf_watch_create(event->attr.config, event->cpu);
	if (IS_ERR(watch))
		return PTR_ERR(watch);
	event->pmu_private = watch;
	event->destroy = gauge_destroy;
	return 0;
}

static void gauge_read(struct perf_event *event)
{
	local64_set(&event->count, cgperf_watch_read(event->pmu_private));
}

/* A watch is kept up to date whether its event is on or off. */
static int gauge_add(struct perf_event *event, int flags)
{
	return 0;
}

static void gauge_ignore(struct perf_event *event, int flags)
{
}

/* As a software PMU, it can join the group of any other event. */
static struct pmu gauge = {
	.module		= THIS_MODULE,
	.task_ctx_nr	= perf_sw_context,
	.capabilities	= PERF_PMU_CAP_NO_INTERRUPT,
	.event_init	= gauge_event_init,
	.add		= gauge_add,
	.del		= gauge_ignore,
	.start		= gauge_ignore,
	.stop		= gauge_ignore,
	.read		= gauge_read,
};

int __init cgperf_gauge_init(void)
{
	return cgperf_watches_init() ?: perf_pmu_register(&gauge, CGPERF_WAITING_PMU, -1);
}

void cgperf_gauge_exit(void)
{
	perf_pmu_unregister(&gauge);
}
