/* SPDX-License-Identifier: GPL-2.0 */
/* Lists the names of this machine's events, and finds a name for an event's numbers. */
#ifndef CGPERF_EVENT_NAMES_H
#define CGPERF_EVENT_NAMES_H

#include "event/sources.h"

/* Visits each name of that kind that the parser accepts, even if the hardware lacks the event. */
void event_visit_names(enum event_kind kind, event_name_fn visit, void *ctx);

/* Sets @err for a name that is unknown, with a guess at what was meant. Returns -ENOENT. */
int event_unknown(const char *name, struct event_error *err);

/*
 * Writes text that parses to @event. It uses only the type, the configs and the
 * exclude bits, since that is all that the module reports of an event.
 */
void event_describe(const struct event *event, char *buf, size_t size);

#endif /* CGPERF_EVENT_NAMES_H */
