// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "event/files/catalog.h"
#include "event/remark.h"
#include "event/sources.h"
#include "util/parse.h"

static struct catalog_event **events;
static size_t nr_events;
/* This has the latest definition of each name. */
static void *by_name;

/* The files give Intel's fixed counters made-up codes. The kernel wants these. */
static const char *const fixed_counters[][2] = {
	{ "INST_RETIRED.ANY",		 "event=0xc0" },
	{ "INST_RETIRED.ANY_P",		 "event=0xc0" },
	{ "CPU_CLK_UNHALTED.CORE",	 "event=0x3c" },
	{ "CPU_CLK_UNHALTED.THREAD",	 "event=0x3c" },
	{ "CPU_CLK_UNHALTED.THREAD_ANY", "event=0x3c,any=0x1" },
	{ "CPU_CLK_UNHALTED.REF",	 "event=0,umask=0x3" },
};

/* Each term of a PMU has a key, and some have another for their second byte. */
static const struct {
	const char *term, *key, *upper_key;
} codes[] = {
	{ "event",	"EventCode",	"ExtSel" },
	{ "umask",	"UMask",	"UMaskExt" },
	{ "cmask",	"CounterMask",	NULL },
	{ "inv",	"Invert",	NULL },
	{ "edge",	"EdgeDetect",	NULL },
	{ "any",	"AnyThread",	NULL },
	{ "eq",		"Equal",	NULL },
};

/* MSRValue goes to the term of the register that MSRIndex names. */
static const char *register_term(u64 index)
{
	switch (index) {
	case 0x1a6 ... 0x1a7:
	case 0x3e0 ... 0x3e3:
		return "offcore_rsp";
	case 0x3f6:
		return "ldlat";
	case 0x3f7:
		return "frontend";
	default:
		return NULL;
	}
}

/* Offcore events list a choice of codes, as in "0xB7, 0xBB". The kernel swaps the first. */
static int read_number(const struct file_entry *entry, const char *key, u64 *value,
		       struct event_error *err)
{
	const char *text = key ? entry_text(entry, key) : "";
	bool hex = !strncasecmp(text, "0x", 2);
	char *first = xstrndup(text, hex ? strcspn(text, ",") : strlen(text));
	bool valid = parse_u64(first, hex ? 16 : 10, value);

	free(first);
	if (!*text)
		*value = 0;
	else if (!valid)
		return event_fail(err, -EINVAL, "%s '%.100s' must be decimal, or begin with 0x",
				  key, text);
	return 0;
}

static int write_register(FILE *terms, const struct file_entry *entry, struct event_error *err)
{
	u64 index, value = 0;
	int ret = read_number(entry, "MSRIndex", &index, err) ?:
		  read_number(entry, "MSRValue", &value, err);

	if (ret || (!index && !value))
		return ret;
	if (!register_term(index))
		return event_fail(err, -EINVAL,
				  "MSRValue needs an MSRIndex that the kernel has a term for");
	if (value)
		fprintf(terms, ",%s=%#llx", register_term(index), value);
	return 0;
}

/* Only the events of Intel's fixed counters do without an EventCode. */
static bool lacks_code(const struct file_entry *entry)
{
	static const char *const fixed[] = { "INST_RETIRED.", "CPU_CLK_UNHALTED.", "TOPDOWN" };

	for (size_t i = 0; i < ARRAY_SIZE(fixed); i++)
		if (!strncasecmp(entry_text(entry, "EventName"), fixed[i], strlen(fixed[i])) &&
		    *entry_text(entry, "UMask"))
			return false;
	return !*entry_text(entry, "EventCode");
}

/* A term that is zero is left out, since the PMU may not have it. */
static int write_terms(FILE *terms, const struct file_entry *entry, struct event_error *err)
{
	bool whole = *entry_text(entry, "ConfigCode");
	u64 value, upper = 0;
	int ret = read_number(entry, "ConfigCode", &value, err);

	if (!whole && lacks_code(entry))
		return event_fail(err, -EINVAL, "EventCode is missing");
	if (!ret && whole)
		fprintf(terms, "config=%#llx", value);
	for (size_t i = whole; !ret && i < ARRAY_SIZE(codes); i++) {
		ret = read_number(entry, codes[i].key, &value, err) ?:
		      read_number(entry, codes[i].upper_key, &upper, err);
		if (!ret && (!i || value || upper))
			fprintf(terms, "%s%s=%#llx", i ? "," : "", codes[i].term,
				value | upper << 8);
	}
	if (*entry_text(entry, "Filter"))
		fprintf(terms, ",%s", entry_text(entry, "Filter"));
	return ret ?: write_register(terms, entry, err);
}

static int find_terms(struct catalog_event *event, const struct file_entry *entry,
		      struct event_error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(fixed_counters); i++) {
		if (!strcasecmp(event->name, fixed_counters[i][0])) {
			event->terms = xstrdup(fixed_counters[i][1]);
			return 0;
		}
	}

	size_t size;
	FILE *terms = xcheck(open_memstream(&event->terms, &size));
	int ret = write_terms(terms, entry, err);

	if (fclose(terms))
		xcheck(NULL);
	return ret;
}

static int check_event(struct catalog_event *event, const struct file_entry *entry,
		       struct event_error *err)
{
	const char *unit;
	double scale;

	if (entry->fault.text[0])
		return event_fail(err, -EINVAL, "%s", entry->fault.text);
	if (strlen(event->name) > EVENT_MAX_NAME)
		return event_fail(err, -E2BIG, "a name is at most %d bytes", EVENT_MAX_NAME);
	return scale_unit_parse(event->scale_unit, &scale, &unit, err) ?:
	       find_terms(event, entry, err);
}

/* Whether it is for a CPU, or for another PMU here that can count by cgroup. */
static bool could_count(const struct file_entry *entry)
{
	const char *unit = entry_text(entry, "Unit");
	const struct pmu *pmu = pmu_find(unit);

	return unit_is_default(unit) || (pmu && !pmu->uncore);
}

static bool contradicts(const struct catalog_event *event, const struct catalog_event *earlier)
{
	return earlier && !strcmp(event->file, earlier->file) &&
	       !strcmp(event->unit, earlier->unit) && strcmp(event->terms, earlier->terms ?: "");
}

static int compare_names(const void *a, const void *b)
{
	return strcasecmp(((const struct catalog_event *)a)->name,
			  ((const struct catalog_event *)b)->name);
}

int catalog_add(const struct file_entry *entry, struct event_error *err)
{
	const char *name = entry_text(entry, "EventName");
	struct event generic;

	/* perf's files describe the generic events too, but with no EventCode. */
	if (generic_find(name, &generic)) {
		if (*entry_text(entry, "EventCode") && could_count(entry))
			remark("%s: event '%.100s' is a generic event's name, so its EventCode is not used",
			       entry->file, name);
		return 0;
	}
	if (nr_events == CATALOG_MAX_EVENTS)
		return event_fail(err, -ENOSPC, "%s: more than %d events in all", entry->file,
				  CATALOG_MAX_EVENTS);

	struct catalog_event *event = xmalloc(sizeof(*event));

	*event = (struct catalog_event){
		.name = xstrdup(name),
		.unit = xstrdup(entry_text(entry, "Unit")),
		.description = xstrdup(entry_text(entry, "BriefDescription")),
		.scale_unit = xstrdup(entry_text(entry, "ScaleUnit")),
		.file = xstrdup(entry->file),
	};
	*APPEND(events, nr_events) = event;

	struct catalog_event **latest = xcheck(tsearch(event, &by_name, compare_names));

	if (*latest != event)
		event->earlier = *latest;
	*latest = event;
	if (!could_count(entry))
		return 0;
	if (check_event(event, entry, err)) {
		event->fault = xstrdup(err->text);
		return event_fail(err, -EINVAL, "%s: event '%.100s': %s", event->file, name,
				  event->fault);
	}
	if (contradicts(event, event->earlier))
		remark("%s: event '%.100s' is defined twice; the later is used", event->file, name);
	return 0;
}

const struct catalog_event *catalog_find(const char *name, const struct pmu *pmu)
{
	const struct catalog_event key = { .name = (char *)name };
	struct catalog_event **latest = tfind(&key, &by_name, compare_names);

	for (struct catalog_event *event = latest ? *latest : NULL; event; event = event->earlier)
		if (!pmu || (unit_is_default(event->unit) ? pmu->core :
			     !pmu->uncore && pmu == pmu_find(event->unit)))
			return event;
	return NULL;
}

const struct catalog_event *catalog_get(size_t index)
{
	return index < nr_events ? events[index] : NULL;
}

static void leave_alone(void *event)
{
}

void catalog_clear(void)
{
	tdestroy(by_name, leave_alone);
	by_name = NULL;
	while (nr_events) {
		struct catalog_event *event = events[--nr_events];

		free(event->name);
		free(event->unit);
		free(event->description);
		free(event->scale_unit);
		free(event->terms);
		free(event->file);
		free(event->fault);
		free(event);
	}
	free(events);
	events = NULL;
}
