// SPDX-License-Identifier: GPL-2.0
/* Lists of events. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/syscall.h>

#include "event/event.h"
#include "event/sysfs.h"
#include "event/topdown.h"

int event_fail(struct event_error *err, int code, const char *fmt, ...)
{
	struct event_error made;	/* an argument may be the old text */
	va_list args;

	va_start(args, fmt);
	vsnprintf(made.text, sizeof(made.text), fmt, args);
	va_end(args);
	*err = made;
	return code;
}

bool event_is_software(const struct event *event)
{
	return event->tool || event->type == PERF_TYPE_SOFTWARE ||
	       event->type == PERF_TYPE_TRACEPOINT || event->type == CGPERF_TYPE_RUNQUEUE_WAIT;
}

static bool is_clock(const struct event *event)
{
	if (event->type == CGPERF_TYPE_RUNQUEUE_WAIT)
		return true;
	return event->type == PERF_TYPE_SOFTWARE && !event->tool &&
	       (event->config == PERF_COUNT_SW_CPU_CLOCK ||
		event->config == PERF_COUNT_SW_TASK_CLOCK);
}

int event_list_add(struct event_list *list, const struct event *event, struct event_error *err)
{
	if (list->nr == EVENT_MAX_LIST)
		return event_fail(err, -E2BIG, "more than %d events", EVENT_MAX_LIST);

	struct event *added = APPEND(list->events, list->nr);
	const char *unit = event->tool ? "ns" : is_clock(event) ? "msec" : "";

	*added = *event;
	added->label = event->label ? xstrdup(event->label) : NULL;
	added->unit = xstrdup(event->unit ?: unit);
	added->scale = event->scale ?: is_clock(event) ? 1e-6 : 1;
	added->leader = list->nr - 1;
	return 0;
}

void event_list_truncate(struct event_list *list, size_t nr)
{
	while (list->nr > nr) {
		struct event *event = &list->events[--list->nr];

		free(event->label);
		free(event->unit);
	}
	if (!list->nr) {
		free(list->events);
		list->events = NULL;
	}
}

void event_list_free(struct event_list *list)
{
	event_list_truncate(list, 0);
}

int event_list_extend(struct event_list *list, const struct event_list *from,
		      struct event_error *err)
{
	size_t first = list->nr;

	for (size_t i = 0; i < from->nr; i++) {
		int ret = event_list_add(list, &from->events[i], err);

		if (ret) {
			event_list_truncate(list, first);
			return ret;
		}
		list->events[first + i].leader = first + from->events[i].leader;
	}
	return 0;
}

size_t event_group_size(const struct event_list *list, size_t leader)
{
	size_t end = leader;

	while (end < list->nr && list->events[end].leader == leader)
		end++;
	return end - leader;
}

bool event_same(const struct event *a, const struct event *b)
{
	if (a->tool || b->tool)
		return a->tool == b->tool;
	return a->type == b->type && a->config == b->config && a->config1 == b->config1 &&
	       a->config2 == b->config2 && a->exclude == b->exclude;
}

struct perf_event_attr event_attr(const struct event *event)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = event->type,
		.config = event->config,
		.config1 = event->config1,
		.config2 = event->config2,
		.pinned = event->pinned,
		.exclude_user = !!(event->exclude & CGPERF_EXCLUDE_USER),
		.exclude_kernel = !!(event->exclude & CGPERF_EXCLUDE_KERNEL),
		.exclude_hv = !!(event->exclude & CGPERF_EXCLUDE_HV),
		.exclude_idle = !!(event->exclude & CGPERF_EXCLUDE_IDLE),
		.exclude_host = !!(event->exclude & CGPERF_EXCLUDE_HOST),
		.exclude_guest = !!(event->exclude & CGPERF_EXCLUDE_GUEST),
	};
}

size_t event_try_group(const struct event *events, size_t count, int cpu)
{
	int *fds = xcalloc(count, sizeof(*fds));
	size_t opened = 0;

	for (; opened < count; opened++) {
		/* Modifiers are left out: they need no counter, and a driver may refuse some. */
		struct perf_event_attr attr = {
			.size = sizeof(attr),
			.type = events[opened].type,
			.config = events[opened].config,
			.config1 = events[opened].config1,
			.config2 = events[opened].config2,
			.disabled = !opened,
			/* Arm's driver ignores a disabled leader, unless an exec enables it. */
			.enable_on_exec = !opened,
		};

		fds[opened] = syscall(SYS_perf_event_open, &attr, -1, cpu, opened ? fds[0] : -1,
				      PERF_FLAG_FD_CLOEXEC);
		if (fds[opened] < 0)
			break;
	}

	int error = opened < count ? errno : 0;

	for (size_t i = opened; i--;)
		close(fds[i]);
	free(fds);
	errno = error;
	return opened;
}

const struct pmu *event_core(const struct event *event)
{
	bool generic = event->type == PERF_TYPE_HARDWARE || event->type == PERF_TYPE_HW_CACHE;
	const struct pmu *pmu = pmu_find_type(generic ? event->config >> PERF_PMU_TYPE_SHIFT :
							event->type);

	return pmu && pmu->core ? pmu : NULL;
}

int event_choose_cpu(const struct event *events, size_t count, int cpu)
{
	for (size_t i = 0; i < count; i++) {
		const struct pmu *pmu = event_core(&events[i]);

		if (pmu && pmu->cpus.count && !cpu_list_has(&pmu->cpus, cpu))
			return pmu->cpus.cpus[0];
	}
	return cpu;
}

bool event_supported(const struct event *event)
{
	if (event->type == PERF_TYPE_RAW)
		return pmu_count_cores() && !topdown_formula(event->type, event->config);
	if (event->tool || (event->type != PERF_TYPE_HARDWARE && event->type != PERF_TYPE_HW_CACHE))
		return true;

	/* The least that an ordinary user may ask for. It is never enabled. */
	struct perf_event_attr attr = {
		.type = event->type,
		.size = sizeof(attr),
		.config = event->config,
		.disabled = 1,
		.exclude_kernel = 1,
	};
	int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return errno != ENOENT && errno != EOPNOTSUPP && errno != EINVAL;
	close(fd);
	return true;
}

/* Some PMUs, such as msr, refuse every exclusion. A CPU's own never does. */
u32 event_default_exclude(u32 type)
{
	const struct pmu *pmu = type < PERF_TYPE_MAX ? NULL : pmu_find_type(type);

	return !pmu || pmu->core ? CGPERF_EXCLUDE_GUEST : 0;
}
