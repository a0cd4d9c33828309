// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "event/internal.h"
#include "util/suggest.h"

void event_visit_names(enum event_kind kind, event_name_fn visit, void *ctx)
{
	if (kind == EVENT_KIND_PMU)
		pmu_alias_for_each(visit, ctx);
	else if (kind == EVENT_KIND_VENDOR)
		vendor_for_each(visit, ctx);
	else if (kind == EVENT_KIND_TRACEPOINT)
		tracepoint_for_each(visit, ctx);
	else
		generic_for_each(kind, visit, ctx);
}

static void offer_event(void *suggestion, const struct event_name *event)
{
	suggestion_offer(suggestion, event->name);
	if (event->alias)
		suggestion_offer(suggestion, event->alias);
}

int event_unknown(const char *name, struct event_error *err)
{
	struct suggestion guess = { .typed = name };
	bool colon = strchr(name, ':');

	for (enum event_kind kind = 0; kind < EVENT_KINDS; kind++)
		if (colon || kind != EVENT_KIND_TRACEPOINT)
			event_visit_names(kind, offer_event, &guess);

	const char *obstacle = colon && !guess.text[0] ? tracepoint_obstacle() : NULL;

	if (obstacle)
		return event_fail(err, -ENOENT, "no such event; %s", obstacle);
	return event_fail(err, -ENOENT, "no such event%s",
			  suggestion_text(&guess, "; see 'cgperf list'"));
}
