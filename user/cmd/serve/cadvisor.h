/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_SERVE_CADVISOR_H
#define CGPERF_SERVE_CADVISOR_H

#include "event/event.h"

#define CADVISOR_MAX_FILE	(1 << 20)

/* Appends the events of cAdvisor's event file. Returns -1 after a message. */
int cadvisor_load(struct event_list *list, const char *path);

#endif
