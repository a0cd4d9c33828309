/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a run's last snapshot as perf stat would. */
#ifndef CGPERF_STAT_PRINT_PRINT_H
#define CGPERF_STAT_PRINT_PRINT_H

#include "cmd/stat/print/printer.h"

/* The arguments must outlive the printer. Returns NULL after a message. */
struct printer *printer_new(const struct print_options *options, struct run *run,
			    struct output *out);
/* @printer may be NULL. */
void printer_free(struct printer *printer);

/* Prints the last interval, with the time on each row. The caller flushes, as for the rest. */
void print_interval(struct printer *printer);
/* Prints the counts of @span, or the mean of the repeats if any have been added. */
void print_totals(struct printer *printer, enum span span);

/* Prints, for each event, the sum of all raw rows beside how far its counters advanced. */
void print_audit(struct printer *printer);

/* Warns, once for each, of the groups that have never had their counters. */
void print_warnings(struct printer *printer);

#endif
