/* SPDX-License-Identifier: GPL-2.0 */
/* The names of the events that this machine offers, and guesses among names. */
#ifndef CGPERF_EVENT_NAMES_H
#define CGPERF_EVENT_NAMES_H

#include "event/sources.h"

/* Each name parses. Whether the hardware has a generic event is not asked. */
void event_visit_names(enum event_kind kind, event_name_fn visit, void *ctx);

/* Fail with -ENOENT, and suggest a name. */
int event_unknown(const char *name, struct event_error *err);

/*
 * Write text that parses to @event, going by its type, configs and exclude bits
 * alone: for events that come back from the module.
 */
void event_describe(const struct event *event, char *buf, size_t size);

#endif /* CGPERF_EVENT_NAMES_H */
