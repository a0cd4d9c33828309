// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "event/sysfs.h"
#include "run/layout.h"

/* A trial waits this many times for its group to run, since other sessions may have the turn. */
#define TRIAL_LOOKS	20
#define TRIAL_PAUSE_US	5000

void layout_free(struct layout *layout)
{
	free(layout->chosen);
	free(layout->columns);
	free(layout->event_ids);
	free(layout->groups);
	free(layout);
}

int counter_add(struct counter *counter, struct client *client, const struct event *event)
{
	struct reply_event request = {
		event->type, event->exclude, event->config, event->config1, event->config2
	};
	int ret = client_add_event(client, &request, event->label, &counter->id, counter->cpus);

	counter->supported = !ret;
	return ret < 0 ? -1 : 0;
}

static int start_trial(struct client *client, const struct event *events, size_t count, u32 cpu)
{
	u32 ids[CGPERF_MAX_GROUP_EVENTS], target = 0;
	struct client_group group = { .event_ids = ids, .nr_events = count };
	int ret = client_open(client, &(struct cpu_list){ &cpu, 1 }, 0);

	for (size_t i = 0; !ret && i < count; i++) {
		struct counter counter = {};

		ret = counter_add(&counter, client, &events[i]) || !counter.supported;
		ids[i] = counter.id;
	}
	return ret ?: client_attach(client, &(struct client_attach){ &group, 1, 0 }, &(u64){ 0 }, 1,
				    &target) ?: client_start(client);
}

static int note_running(void *ran, const struct reply *reply)
{
	if (reply->type == CGPERF_A_ROW && reply->row.values.count > 1)
		*(bool *)ran |= reply_value(&reply->row.values, 1);
	return 0;
}

/*
 * Counts the group in a session of its own, to see whether it ever gets its counters. The
 * module cannot ask the driver in advance, since the kernel lets it make no perf groups.
 */
static bool runs_in_trial(const struct event *events, size_t count, int cpu)
{
	struct client *client = client_connect();
	int ret = client ? start_trial(client, events, count, cpu) : -1;
	bool ran = false;

	for (int look = 0; !ret && !ran && look < TRIAL_LOOKS; look++) {
		usleep(TRIAL_PAUSE_US);
		ret = client_dump(client, CGPERF_CMD_SNAPSHOT, note_running, &ran);
	}
	client_close(client);
	return ran;
}

/* The driver judges a group as if the PMU were empty, so the watchdog's event follows @events. */
static bool driver_accepts(const struct event *events, size_t count, int cpu)
{
	size_t opened = event_try_group(events, count + watchdog_holds_counter(), cpu);

	/* At Debian's perf_event_paranoid of 3, CAP_PERFMON is enough only for the module. */
	if (!opened && (errno == EACCES || errno == EPERM))
		return runs_in_trial(events, count, cpu);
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

	cpu = event_choose_cpu(&list->events[leader], end - leader, cpu);
	for (size_t i = leader; i < end; i++)
		if (counters[i].supported && !event_is_software(&list->events[i]))
			hardware[count++] = list->events[i];

	hardware[count] = watchdog_event(cpu);

	bool fits = end - leader <= CGPERF_MAX_GROUP_EVENTS &&
		    (count < 2 || (within_budget(count) && driver_accepts(hardware, count, cpu)));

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
