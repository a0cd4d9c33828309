/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses which cgroups, threads and places are printed, and in what order. */
#ifndef CGPERF_STAT_PRINT_SELECT_H
#define CGPERF_STAT_PRINT_SELECT_H

#include "cmd/stat/print/count.h"

struct subjects {
	struct subject *all;
	size_t count, room;
};

/* Lists the cgroups to print, in order; or the threads, if they are sorted. */
void select_subjects(const struct printer *printer, struct subjects *subjects);
/* Appends the threads or places of a node; or the node itself, if the run is not split. */
void select_parts(const struct printer *printer, const struct node *node,
		  struct subjects *subjects);

#endif
