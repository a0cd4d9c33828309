/* SPDX-License-Identifier: GPL-2.0 */
/* The cgroups that one run knows, by id. */
#ifndef CGPERF_CGROUP_ENV_H
#define CGPERF_CGROUP_ENV_H

#include "util/util.h"

struct cgroup {
	u64 id;
	char *path;		/* canonical, as safe text */
	const char *name;	/* the last part of @path */
	bool gone;		/* removed from the system */
	void *data;		/* for the environment's owner */
};

/* All zeros is an empty one. */
struct cgroup_env {
	void *tree;
	size_t count;
};

struct cgroup *cgroup_env_find(const struct cgroup_env *env, u64 id);

/* Both take raw bytes, and return the known cgroup as it is if there is one. */
struct cgroup *cgroup_env_add(struct cgroup_env *env, u64 id, const char *path);
struct cgroup *cgroup_env_add_child(struct cgroup_env *env, u64 id, const struct cgroup *parent,
				    const char *name);

void cgroup_env_remove(struct cgroup_env *env, struct cgroup *cgroup);
void cgroup_env_free(struct cgroup_env *env);

#endif
