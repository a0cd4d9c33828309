/* SPDX-License-Identifier: GPL-2.0 */
/* The names of the events that this machine offers, and guesses among names. */
#ifndef CGPERF_EVENT_NAMES_H
#define CGPERF_EVENT_NAMES_H

#include "event/event.h"

enum event_kind {
	EVENT_KIND_HARDWARE,
	EVENT_KIND_SOFTWARE,
	EVENT_KIND_TOOL,
	EVENT_KIND_CACHE,
	EVENT_KIND_PMU,
	EVENT_KIND_VENDOR,
	EVENT_KIND_TRACEPOINT,
	EVENT_KINDS
};

/* The strings last for the call alone. All but @name may be NULL. */
struct event_name {
	enum event_kind kind;
	const char *name;
	const char *alias;
	const char *description;
};

typedef void (*event_name_fn)(void *ctx, const struct event_name *name);

/* Each name parses. Whether the hardware has a generic event is not asked. */
void event_visit_names(enum event_kind kind, event_name_fn visit, void *ctx);

/* Why there can be no tracepoints at all, or NULL. */
const char *tracepoint_obstacle(void);

#endif /* CGPERF_EVENT_NAMES_H */
