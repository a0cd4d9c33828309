// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sched.h>
#include <stdlib.h>

#include "event/sysfs.h"
#include "run/layout.h"

void layout_free(struct layout *layout)
{
	free(layout->chosen);
	free(layout->columns);
	for (size_t i = 0; i < layout->nr_groups; i++)
		free((u32 *)layout->groups[i].event_ids);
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

static bool takes_counter(const struct event_list *list, const struct counter *counters, size_t i)
{
	return counters[i].supported && !event_is_software(&list->events[i]);
}

/* The driver judges a group as if the PMU were empty, so the watchdog's event is put last. */
static enum event_fit ask_driver(const struct event_list *list, const struct counter *counters,
				 size_t leader, size_t end, int cpu)
{
	struct event *hardware = xcalloc(end - leader + 1, sizeof(*hardware));
	enum event_fit fit = EVENT_FIT_ALWAYS;
	size_t count = 0;

	cpu = event_choose_cpu(&list->events[leader], end - leader, cpu);
	for (size_t i = leader; i < end; i++)
		if (takes_counter(list, counters, i))
			hardware[count++] = list->events[i];
	hardware[count] = watchdog_event(cpu);

	size_t opened = event_try_group(hardware, count + 1, cpu);

	if (opened && errno == EINVAL)
		fit = opened == count ? EVENT_FIT_WITHOUT_WATCHDOG : EVENT_FIT_NEVER;
	free(hardware);
	return fit;
}

int layout_ask_in_advance(struct event_list *list)
{
	struct counter *counters = xcalloc(list->nr, sizeof(*counters));
	struct client *client = NULL;
	int ret = 0;

	for (size_t leader = 0, end = 0; !ret && leader < list->nr; leader = end) {
		end = leader + event_group_size(list, leader);
		if (!list->events[leader].weak)
			continue;
		/* Only the module can say which of the events will be left out. */
		if (!client) {
			client = client_connect();
			ret = client ? client_open(client, &(struct cpu_list){}, 0, 1) : -1;
		}
		for (size_t i = leader; !ret && i < end; i++)
			ret = counter_add(&counters[i], client, &list->events[i]);
		if (!ret)
			list->events[leader].fit = ask_driver(list, counters, leader, end,
							      sched_getcpu());
	}
	client_close(client);
	free(counters);
	return ret;
}

static bool can_count_whole(const struct event_list *list, const struct counter *counters,
			    size_t leader, size_t end, int cpu)
{
	size_t count = 0;

	if (end - leader > CGPERF_MAX_GROUP_EVENTS)
		return false;
	for (size_t i = leader; i < end; i++)
		count += takes_counter(list, counters, i);
	if (count < 2)
		return true;
	if (!within_budget(count))
		return false;

	enum event_fit fit = list->events[leader].fit ?: ask_driver(list, counters, leader, end, cpu);

	return fit == EVENT_FIT_ALWAYS ||
	       (fit == EVENT_FIT_WITHOUT_WATCHDOG && !watchdog_holds_counter());
}

/* The leader of the first hardware group that counts wherever the event at @index does. */
static size_t first_hardware(const struct event_list *list, size_t index)
{
	const struct event *later = &list->events[index];

	for (const struct event *event = list->events; event < later; event++)
		if (!event_is_software(event) && !event_is_software(later) &&
		    (!event_core(event) || event_core(event) == event_core(later)))
			return event->leader;
	return later->leader;
}

/* Events that the machine lacks are left out, so that the rest of their group counts. */
static void add_group(struct layout *layout, const struct event_list *list,
		      const struct counter *counters, size_t first, size_t end)
{
	size_t own = list->events[first].leader, count = 0;
	size_t favoured = layout->favours_first ? first_hardware(list, first) : own;
	size_t hidden = favoured != own ? event_group_size(list, favoured) : 0;
	u32 *ids = NULL;

	for (size_t i = first; i < end; i++) {
		if (!counters[i].supported)
			continue;
		layout->columns[i].times = layout->width;
		layout->columns[i].count = layout->width + 2 + count;
		*APPEND(ids, count) = counters[i].id;
	}
	if (!count)
		return;
	for (size_t i = favoured; i < favoured + hidden; i++)
		if (counters[i].supported)
			*APPEND(ids, count) = counters[i].id;
	*APPEND(layout->groups, layout->nr_groups) =
		(struct client_group){ ids, count, list->events[first].pinned };
	layout->width += 2 + count;
}

void layout_build(struct layout *layout, const struct event_list *list,
		  const struct counter *counters, int cpu)
{
	layout->columns = xcalloc(list->nr, sizeof(*layout->columns));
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
