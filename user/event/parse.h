/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the text of -e into events. event/event.h says how errors are returned. */
#ifndef CGPERF_EVENT_PARSE_H
#define CGPERF_EVENT_PARSE_H

#include "event/event.h"

/* Append the events of one -e argument. */
int event_list_parse(struct event_list *list, const char *text, struct event_error *err);

/* Append what perf stat -a counts when no event is named. */
int event_list_add_defaults(struct event_list *list, struct event_error *err);

/* Append what -d, -dd or -ddd adds; @level is the number of d's, and may be 0. */
int event_list_add_detailed(struct event_list *list, int level, struct event_error *err);

#endif
