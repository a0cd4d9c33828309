/* SPDX-License-Identifier: GPL-2.0 */
/* The executable memory of one process. */
#ifndef CGPERF_PROCESS_MAPPINGS_H
#define CGPERF_PROCESS_MAPPINGS_H

#include "process/origin.h"

/* A zeroed set is empty. */
struct mappings {
	struct mapping *all;	/* by address; they do not overlap */
	size_t count;
};

/* Copies @new, which replaces whatever it overlaps. */
void mappings_add(struct mappings *mappings, const struct mapping *new);
/* Adds those that a process's directory in /proc shows. Returns 0 or an errno. */
int mappings_read(struct mappings *mappings, int process);
/* Returns the mapping that holds @address, or NULL. */
struct mapping *mappings_find(const struct mappings *mappings, u64 address);
/* Leaves an empty set. */
void mappings_free(struct mappings *mappings);

#endif
