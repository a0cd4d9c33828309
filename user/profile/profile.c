// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "profile/profile.h"

u32 profile_path(struct profile *profile, struct cgroup *cgroup)
{
	if (!cgroup->data) {
		u32 count = profile->paths.count;
		u32 number = intern_add_text(&profile->paths, cgroup->path);

		if (number == count)
			*APPEND(profile->ids, count) = cgroup->id;
		cgroup->data = (void *)((uintptr_t)number + 1);
	}
	return (uintptr_t)cgroup->data - 1;
}

void profile_free(struct profile *profile)
{
	free(profile->event);
	free(profile->tree);
	cgroup_env_free(&profile->cgroups);
	intern_free(&profile->paths);
	free(profile->ids);
	free(profile->streams);
}

char *profile_summary(const struct profile *profile)
{
	return xasprintf("%llu samples of %s (%s %llu) in %.2f s; %llu lost, %llu in unnamed cgroups, throttled %llu times",
			 profile->samples, profile->event, profile->period ? "period" : "frequency",
			 profile->period ?: profile->frequency,
			 (double)profile->duration / NSEC_PER_SEC,
			 profile->lost, profile->unnamed, profile->throttled);
}

bool path_in_tree(const char *path, const char *tree)
{
	size_t length = strlen(tree);

	return !strcmp(tree, "/") ||
	       (!strncmp(path, tree, length) && (!path[length] || path[length] == '/'));
}
