/* SPDX-License-Identifier: GPL-2.0 */
/* Writes cgroups' delays as a table, as CSV or as JSON. */
#ifndef CGPERF_DELAYS_PRINT_H
#define CGPERF_DELAYS_PRINT_H

#include "run/delays.h"
#include "util/output.h"

/* With neither @separator nor @json, it is a table for people. */
struct delays_printer {
	struct output out;
	const char *separator;
	bool json;
	bool stamped;		/* each line has the end of its interval */
	const struct run *run;
};

/* Begins an interval, in which @nr_cgroups waited. */
void delays_print_heading(struct delays_printer *printer, size_t nr_cgroups);
void delays_print(struct delays_printer *printer, const struct delays *delays);

#endif
