/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An event is one thing that the kernel can count. A list holds a command's events.
 *
 * Bad input never prints or exits. A call that fails returns a negative errno,
 * says why in its struct event_error, and leaves its list as it was.
 */
#ifndef CGPERF_EVENT_H
#define CGPERF_EVENT_H

#include <linux/cgperf.h>
#include <linux/perf_event.h>

#include "util/util.h"

/* These limit the bytes in one -e argument, and in one name, term or value within it. */
#define EVENT_MAX_TEXT		65536
#define EVENT_MAX_NAME		255
/* This limits the events in one list, once patterns are expanded. */
#define EVENT_MAX_LIST		16384

struct pmu;

/* The text may quote the user's bytes, which pr_err() makes safe. */
struct event_error {
	char text[512];
};

/* The tool works these events out itself, in ns, and never sends them to the module. */
enum event_tool {
	EVENT_TOOL_NONE,
	EVENT_TOOL_DURATION,
	EVENT_TOOL_USER_TIME,
	EVENT_TOOL_SYSTEM_TIME,
};

/* Whether a group can ever have all its counters at once. */
enum event_fit {
	EVENT_FIT_UNASKED,
	EVENT_FIT_NEVER,
	EVENT_FIT_WITHOUT_WATCHDOG,
	EVENT_FIT_ALWAYS,
};

/**
 * struct event - one event of a list, which owns its strings
 * @label: as typed, or as name= set it; without its group's modifiers
 * @unit: such as "msec"; empty, not NULL, if there is none
 * @scale: a count times this is in @unit
 * @type: as in struct perf_event_attr, like the three configs
 * @exclude: CGPERF_EXCLUDE_* bits
 * @config: with @type, what the PMU counts
 * @config1: extends @config
 * @config2: extends @config1
 * @leader: the list index of its group's first event. A group's events are
 *	adjacent, and an event outside braces is a group of one.
 * @generic: if it is a generic hardware event that goes by one PMU's own code, 1 + its id
 * @tool: if set, @type and the configs mean nothing
 * @grouped: it was written in braces, or belongs to a metric's group
 * @pinned: its group is pinned (:D); the same in every member
 * @weak: its group may be split if it cannot count whole (:W); likewise
 * @fit: for the leader of a weak group, the driver's answer if it was asked in advance
 */
struct event {
	char *label;
	char *unit;
	double scale;
	u32 type;
	u32 exclude;
	u64 config;
	u64 config1;
	u64 config2;
	size_t leader;
	u32 generic;
	enum event_tool tool;
	bool grouped;
	bool pinned;
	bool weak;
	enum event_fit fit;
};

/* A zeroed list is empty. Appending may move @events. */
struct event_list {
	struct event *events;
	size_t nr;
};

/*
 * Append @event as a group of one, with copies of its strings. What it leaves
 * zero or NULL gets the default; the parser sets a label that is still NULL.
 */
int event_list_add(struct event_list *list, const struct event *event, struct event_error *err);
void event_list_truncate(struct event_list *list, size_t nr);

/* Returns the CGPERF_EXCLUDE_* bits of an event that was written without modifiers. */
u32 event_default_exclude(u32 type);

/* Append a copy of @from, groups and all. */
int event_list_extend(struct event_list *list, const struct event_list *from,
		      struct event_error *err);

/* Leaves an empty list. */
void event_list_free(struct event_list *list);

/* The number of events in the group that begins at index @leader. */
size_t event_group_size(const struct event_list *list, size_t leader);

/* Whether the event needs no counter of a PMU. */
bool event_is_software(const struct event *event);

/* Whether two events count the same thing, whatever their labels and groups. */
bool event_same(const struct event *a, const struct event *b);

/* Returns the event in the form that perf_event_open() takes. */
struct perf_event_attr event_attr(const struct event *event);

/*
 * Opens the events as one group on @cpu, which is never enabled, and closes them.
 * Returns how many the kernel took; if not all, errno says why. A PMU's driver
 * refuses, with EINVAL, the event that makes a group too large ever to fit.
 */
size_t event_try_group(const struct event *events, size_t count, int cpu);

/* Returns the PMU of the one kind of core that the event's code is for, or NULL. */
const struct pmu *event_core(const struct event *event);

/* Returns @cpu, or else a CPU of the kind of core that the events' codes are for. */
int event_choose_cpu(const struct event *events, size_t count, int cpu);

/*
 * False if the kernel says that no PMU has this raw, hardware or cache event.
 * It needs no module; without the right to ask, the answer is true.
 */
bool event_supported(const struct event *event);

/* Set @err from a format, and return @code. */
int event_fail(struct event_error *err, int code, const char *fmt, ...) __printf(3, 4);

#endif /* CGPERF_EVENT_H */
