/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the arguments of -G, --for-each-cgroup and --tree into a run's targets. */
#ifndef CGPERF_STAT_TARGETS_H
#define CGPERF_STAT_TARGETS_H

#include "cgroup/mount.h"
#include "cmd/stat/options.h"

/* A zeroed set of targets is empty. */
struct targets {
	struct cgroup_mount mount;	/* opened only if a cgroup is named */
	struct found_cgroup {
		u64 id;
		char *path;		/* canonical */
	} *found;			/* all but those known to be removed */
	size_t nr_found;
	bool system;			/* a target is the whole system */
};

/* Returns -1 after a message. */
int targets_add(struct targets *targets, struct stat_options *options, struct run *run);
void targets_free(struct targets *targets);

/* Whether any target's cgroup still exists. It asks the file system, and takes no snapshot. */
bool targets_remain(struct targets *targets);

#endif
