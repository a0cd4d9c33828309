/* SPDX-License-Identifier: GPL-2.0 */
/* A profile in memory. Documentation/cgperf-profile.rst describes its file. */
#ifndef CGPERF_PROFILE_H
#define CGPERF_PROFILE_H

#include "cgroup/env.h"
#include "profile/stacks.h"

#define PROFILE_MAGIC		"cgperf-profile"
#define PROFILE_VERSION		1
#define PROFILE_DEFAULT_FILE	"cgperf.data"
/* These limit the bytes in a line, and in a cgroup's path. */
#define PROFILE_MAX_LINE	(1 << 20)
#define PROFILE_MAX_PATH	32768

/* A stream is one call stack in one cgroup. Its hits leave out the cgroup's descendants. */
struct stream {
	u32 path;	/* in profile.paths */
	u32 stack;
	u64 samples;
	u64 hits;	/* the samples, each weighted by its period if that varied */
};

/* A profile starts zeroed, except for @stacks, which it does not own. */
struct profile {
	char *event;
	char *tree;		/* nothing outside this cgroup was kept */
	u64 frequency;		/* either this or the period is 0 */
	u64 period;
	u64 duration;		/* in ns */
	u64 lost;		/* records that found their buffer full */
	u64 throttled;		/* times that the kernel suspended sampling */
	u64 unnamed;		/* samples left out, since their cgroup could not be named */

	struct stacks *stacks;
	struct cgroup_env cgroups;
	/* The sampled cgroups' paths. A cgroup that is made again keeps its number. */
	struct intern paths;
	u64 *ids;		/* by path, of the first cgroup that had it */
	struct stream *streams;
	size_t stream_count;
	u64 samples;		/* of all the streams */
};

/* The number of the path of @cgroup, which is in profile->cgroups. */
u32 profile_path(struct profile *profile, struct cgroup *cgroup);

/* These return -1 after a message. profile_free() must follow even a failed read. */
int profile_read(struct profile *profile, const char *file);
int profile_write(const struct profile *profile, const char *file);
void profile_free(struct profile *profile);

/* Returns one line on what was sampled and what was missed, which the caller frees. */
char *profile_summary(const struct profile *profile);

/* Whether the canonical @path is @tree or below it. */
bool path_in_tree(const char *path, const char *tree);

#endif
