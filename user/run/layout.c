// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "event/sysfs.h"
#include "run/layout.h"

void layout_free(struct layout *layout)
{
	free(layout->chosen);
	free(layout->columns);
	free(layout->event_ids);
	free(layout->groups);
	free(layout);
}

static bool driver_accepts(const struct event *events, size_t count, int cpu)
{
	size_t opened = event_try_group(events, count, cpu);

	return !opened || errno != EINVAL;
}

static bool within_budget(size_t count)
{
	char *line = read_line("/sys/module/cgperf/parameters/max_counters");
	u64 budget = 0;
	bool limited = line && parse_u64(line, 10, &budget) && budget;

	free(line);
	return !limited || count <= budget;
}

/* The watchdog counts cycles. Where cores differ, the top of the config names the PMU. */
static struct event watchdog_event(int cpu)
{
	const struct pmu *pmu = pmu_count_cores() > 1 ? pmu_of_cpu(cpu) : NULL;

	return (struct event){
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES | (u64)(pmu ? pmu->type : 0) << 32,
	};
}

static bool can_count_whole(const struct event_list *list, const struct counter *counters,
			    size_t leader, size_t end, int cpu)
{
	struct event *hardware = xcalloc(end - leader + 1, sizeof(*hardware));
	size_t count = 0;

	for (size_t i = leader; i < end; i++)
		if (counters[i].supported && !event_is_software(&list->events[i]))
			hardware[count++] = list->events[i];

	/* The driver judges a group as if the PMU were empty, so the watchdog joins the trial. */
	hardware[count] = watchdog_event(cpu);

	bool fits = end - leader <= CGPERF_MAX_GROUP_EVENTS &&
		    (count < 2 || (within_budget(count) &&
				   driver_accepts(hardware, count + watchdog_holds_counter(), cpu)));

	free(hardware);
	return fits;
}

/* Events that the machine lacks are left out, so that the rest of their group counts. */
static void add_group(struct layout *layout, const struct event_list *list,
		      const struct counter *counters, size_t first, size_t end)
{
	struct client_group group = {
		.event_ids = &layout->event_ids[first],
		.pinned = list->events[first].pinned,
	};

	for (size_t i = first; i < end; i++) {
		if (!counters[i].supported)
			continue;
		layout->columns[i].times = layout->width;
		layout->columns[i].count = layout->width + 2 + group.nr_events;
		layout->event_ids[first + group.nr_events++] = counters[i].id;
	}
	if (group.nr_events) {
		*APPEND(layout->groups, layout->nr_groups) = group;
		layout->width += 2 + group.nr_events;
	}
}

void layout_build(struct layout *layout, const struct event_list *list,
		  const struct counter *counters, int cpu)
{
	layout->columns = xcalloc(list->nr, sizeof(*layout->columns));
	layout->event_ids = xcalloc(list->nr, sizeof(*layout->event_ids));
	for (size_t leader = 0, end = 0; leader < list->nr; leader = end) {
		end = leader + event_group_size(list, leader);
		if (layout->chosen && !layout->chosen[leader])
			continue;
		if (!list->events[leader].weak || can_count_whole(list, counters, leader, end, cpu))
			add_group(layout, list, counters, leader, end);
		else
			for (size_t i = leader; i < end; i++)
				add_group(layout, list, counters, i, i + 1);
	}
}
