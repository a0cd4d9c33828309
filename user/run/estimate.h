/* SPDX-License-Identifier: GPL-2.0 */
/* Counts over SPAN_INTERVAL that add up without bias, for commands that read again and again. */
#ifndef CGPERF_RUN_ESTIMATE_H
#define CGPERF_RUN_ESTIMATE_H

#include "run/run.h"

struct estimate {
	u64 count;	/* the raw count, and what the time without a counter would have added */
	bool known;	/* false if there was no counter, and no rate of late to go by */
};

/* Call this once in each interval, after its last run_read(). */
void run_estimate(const struct run *run);

/* Holds from run_estimate() to run_mark(). @part may be NULL. */
struct estimate node_estimate(const struct node *node, const struct part *part, size_t event,
			      enum scope scope);

/* The idle task's part of the count that node_estimate() gives for the whole of @node. */
double node_estimate_idle(const struct node *node, size_t event);

#endif
