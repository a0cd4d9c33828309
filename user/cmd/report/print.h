/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a profile as text, JSON or folded stacks. */
#ifndef CGPERF_REPORT_PRINT_H
#define CGPERF_REPORT_PRINT_H

#include <stdio.h>

#include "profile/shares.h"

/* A report shows the cgroups from @cgroup up to the one before @end. */
struct report {
	const struct profile_view *view;
	const struct view_cgroup *cgroup;
	const struct view_cgroup *end;
	struct heat_limits limits;
	bool has_key;		/* it shows shares by @key, and not streams */
	enum share_key key;
};

void report_text(FILE *out, const struct report *report);
void report_json(FILE *out, const struct report *report);
/* This shows the first cgroup alone. */
void report_folded(FILE *out, const struct report *report);

#endif
