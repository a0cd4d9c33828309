/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps a cgroup environment up to date with the ids that samples carry. */
#ifndef CGPERF_SAMPLE_CGROUPS_H
#define CGPERF_SAMPLE_CGROUPS_H

#include "cgroup/env.h"
#include "cgroup/mount.h"

/* This is the id of the machine's root cgroup, which a cgroup namespace hides. */
#define CGROUP_ROOT_ID	1

struct cgroup_follower {
	struct cgroup_mount mount;
	struct cgroup_env env;
	struct cgroup **known;	/* all that @env holds */
	size_t count;
	size_t sweep_at;	/* the count at which to look for removed ones */
	u64 scanned;		/* when the last walk began, by monotonic_ns() */
	/* The kernel's path of our namespace's root, without a last slash; NULL until learnt. */
	char *root;
};

/* Returns -1 after a message. cgroup_follower_close() must follow even a failure. */
int cgroup_follower_open(struct cgroup_follower *follower);

void cgroup_follower_scan(struct cgroup_follower *follower);
/* The kernel has announced a new cgroup. */
void cgroup_follower_add(struct cgroup_follower *follower, u64 id, const char *kernel_path);
/*
 * Finds the cgroup of a sample that was taken at @time. Returns NULL if it is outside our
 * namespace, or was gone before we heard of it.
 */
struct cgroup *cgroup_follower_find(struct cgroup_follower *follower, u64 id, u64 time);
/* Forgets cgroups that were removed a while ago. Most calls do nothing. */
void cgroup_follower_sweep(struct cgroup_follower *follower);
/* Clears each cgroup's data. */
void cgroup_follower_clear(struct cgroup_follower *follower);
void cgroup_follower_close(struct cgroup_follower *follower);

#endif
