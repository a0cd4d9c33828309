/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a profile as text, JSON, folded stacks or a flame graph. */
#ifndef CGPERF_REPORT_PRINT_H
#define CGPERF_REPORT_PRINT_H

#include <stdio.h>

#include "profile/view.h"

/* A report shows the cgroups from @cgroup up to the one before @end. */
struct report {
	const struct view *view;
	const struct view_cgroup *cgroup;
	const struct view_cgroup *end;
	struct heat_limits limits;
};

void report_text(FILE *out, const struct report *report);
void report_json(FILE *out, const struct report *report);
/* These two show the first cgroup alone. The flame graph takes no limits. */
void report_folded(FILE *out, const struct report *report);
void report_svg(FILE *out, const struct report *report);

#endif
