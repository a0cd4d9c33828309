/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a run's last snapshot as perf stat would. */
#ifndef CGPERF_STAT_PRINT_PRINT_H
#define CGPERF_STAT_PRINT_PRINT_H

#include "cmd/stat/print/count.h"

/* All three must outlive the report. NULL after a message. */
struct report *report_new(const struct report_options *options, struct run *run,
			  struct output *out);
/* Takes NULL too. */
void report_free(struct report *report);

/* These leave the flush to the caller. The first stamps each row with the time. */
void report_interval(struct report *report);
/* Since the start; or the mean of the repeats, if any have been added. */
void report_totals(struct report *report, enum span span);

/* For each event, the raw counts of all rows beside what its counters advanced. */
void report_audit(struct report *report);

/* Warns, once for each, of the groups that have never had their counters. */
void report_warn(struct report *report);

#endif
