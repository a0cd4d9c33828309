/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a run's last snapshot as perf stat would. */
#ifndef CGPERF_STAT_PRINT_PRINT_H
#define CGPERF_STAT_PRINT_PRINT_H

#include "cmd/stat/print/count.h"

/* All three must outlive the printer. NULL after a message. */
struct printer *printer_new(const struct print_options *options, struct run *run,
			    struct output *out);
/* Takes NULL too. */
void printer_free(struct printer *printer);

/* These leave the flush to the caller. The first stamps each row with the time. */
void print_interval(struct printer *printer);
/* Since the start; or the mean of the repeats, if any have been added. */
void print_totals(struct printer *printer, enum span span);

/* For each event, the raw counts of all rows beside what its counters advanced. */
void print_audit(struct printer *printer);

/* Warns, once for each, of the groups that have never had their counters. */
void print_warnings(struct printer *printer);

#endif
