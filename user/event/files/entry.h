/* SPDX-License-Identifier: GPL-2.0 */
/* An entry is one object in a file of perf's JSON. It defines an event, a metric or nothing. */
#ifndef CGPERF_EVENT_ENTRY_H
#define CGPERF_EVENT_ENTRY_H

#include <jansson.h>

#include "event/event.h"

/**
 * struct file_entry - what an entry says, once it is tidied
 * @fields: the keys that matter, in perf's spelling, each with a string. Its owner
 *	calls json_decref().
 * @file: where it was read
 * @fault: why it cannot be trusted; empty if it can
 */
struct file_entry {
	json_t *fields;
	const char *file;
	struct event_error fault;
};

/* Keys may be in any case, and values may have blanks around them. */
void entry_read(struct file_entry *entry, json_t *object, const char *file);

/* Returns an empty string if the key is absent. */
const char *entry_text(const struct file_entry *entry, const char *key);

/* Splits a ScaleUnit such as "100%". Empty text means 1, with no unit. */
int scale_unit_parse(const char *text, double *scale, const char **unit, struct event_error *err);

/* Whether a Unit means "the CPU's own PMU", whatever that is called. */
bool unit_is_default(const char *unit);

#endif
