/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the text of /metrics. */
#ifndef CGPERF_SERVE_PAGE_H
#define CGPERF_SERVE_PAGE_H

#include "cmd/serve/series.h"
#include "util/output.h"

/* What the exporter says of itself. */
struct health {
	u64 snapshot_ns;
	u64 clients_cut;
	struct reply_header earlier;	/* the totals of sessions that have ended */
};

/* Adds the overflows of @run's session, and the time that it has spent. */
void totals_add(struct reply_header *sum, const struct run *run);

/* A series is known by its event's label. Returns -1 after a message if two would clash. */
int page_check_labels(const struct event_list *events);

void page_write(struct output *out, const struct series *series, const struct run *run,
		const struct health *health);

#endif
