// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "event/files/catalog.h"
#include "event/names.h"
#include "util/suggest.h"

void event_visit_names(enum event_kind kind, event_name_fn visit, void *ctx)
{
	if (kind == EVENT_KIND_PMU) {
		pmu_alias_for_each(visit, ctx);
	} else if (kind == EVENT_KIND_VENDOR) {
		pmu_catalog_for_each(visit, ctx);
		vendor_for_each(visit, ctx);
	} else if (kind == EVENT_KIND_TRACEPOINT) {
		tracepoint_for_each(visit, ctx);
	} else {
		generic_for_each(kind, visit, ctx);
	}
}

static void offer_event(void *suggestion, const struct event_name *event)
{
	suggestion_offer(suggestion, event->name);
	if (event->alias)
		suggestion_offer(suggestion, event->alias);
}

int event_unknown(const char *name, struct event_error *err)
{
	const struct catalog_event *defined = catalog_find(name, NULL);
	struct suggestion guess = { .typed = name };
	bool colon = strchr(name, ':');

	if (defined && unit_is_default(defined->unit))
		return event_fail(err, -ENOENT, "this machine's CPUs have no PMU");
	if (defined)
		return event_fail(err, -ENOENT,
				  "its Unit '%.100s' is an uncore PMU, which cannot count by cgroup, or is not on this machine",
				  defined->unit);
	for (enum event_kind kind = 0; kind < EVENT_KINDS; kind++)
		if (colon || kind != EVENT_KIND_TRACEPOINT)
			event_visit_names(kind, offer_event, &guess);

	const char *obstacle = colon && !guess.text[0] ? tracepoint_obstacle() : NULL;

	if (obstacle)
		return event_fail(err, -ENOENT, "no such event; %s", obstacle);
	return event_fail(err, -ENOENT, "no such event%s",
			  suggestion_text(&guess, "; see 'cgperf list'"));
}

static void describe_modifiers(const struct event *event, char *letters)
{
	u32 exclude = event->exclude, sides = event_default_exclude(event->type);

	if (exclude & EXCLUDE_LEVELS) {
		if (!(exclude & CGPERF_EXCLUDE_USER))
			*letters++ = 'u';
		else
			sides = 0;
		if (!(exclude & CGPERF_EXCLUDE_KERNEL))
			*letters++ = 'k';
		if (!(exclude & CGPERF_EXCLUDE_HV))
			*letters++ = 'h';
	}
	if (exclude & CGPERF_EXCLUDE_IDLE)
		*letters++ = 'I';
	if ((exclude & EXCLUDE_SIDES) != sides) {
		if (!(exclude & CGPERF_EXCLUDE_GUEST))
			*letters++ = 'G';
		if (!(exclude & CGPERF_EXCLUDE_HOST))
			*letters++ = 'H';
	}
	*letters = '\0';
}

/* A generic event that is for one kind of core has that PMU's type in its config. */
static const struct pmu *describe_terms(const struct event *event, char *terms, size_t size)
{
	struct event plain = *event;

	plain.config &= PERF_HW_EVENT_MASK;
	if ((event->type == PERF_TYPE_HARDWARE || event->type == PERF_TYPE_HW_CACHE) &&
	    generic_name(&plain, terms, size))
		return pmu_find_type(event->config >> PERF_PMU_TYPE_SHIFT);

	int length = snprintf(terms, size, "config=%#llx", event->config);

	if (event->config1)
		length += snprintf(terms + length, size - length, ",config1=%#llx", event->config1);
	if (event->config2)
		snprintf(terms + length, size - length, ",config2=%#llx", event->config2);
	return pmu_find_type(event->type);
}

void event_describe(const struct event *event, char *buf, size_t size)
{
	char modifiers[sizeof(MODIFIERS)] = "", name[EVENT_MAX_NAME + 1];

	if (!event->tool)
		describe_modifiers(event, modifiers);
	if (generic_name(event, name, sizeof(name)) ||
	    (event->type == PERF_TYPE_TRACEPOINT &&
	     tracepoint_name(event->config, name, sizeof(name)))) {
		snprintf(buf, size, "%s%s%s", name, *modifiers ? ":" : "", modifiers);
		return;
	}

	const struct pmu *pmu = describe_terms(event, name, sizeof(name));

	if (pmu)
		snprintf(buf, size, "%s/%s/%s", pmu->name, name, modifiers);
	else
		snprintf(buf, size, "type%u/%s/%s", event->type, name, modifiers);
}
