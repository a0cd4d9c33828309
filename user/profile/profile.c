// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cgroup/mount.h"
#include "profile/profile.h"

u32 profile_path(struct profile *profile, struct cgroup *cgroup)
{
	if (!cgroup->data) {
		u32 number = intern_add_text(&profile->paths, cgroup->path);

		if (number == profile->cgroup_count)
			APPEND(profile->cgroups, profile->cgroup_count)->id = cgroup->id;
		cgroup->data = (void *)((uintptr_t)number + 1);
	}
	return (uintptr_t)cgroup->data - 1;
}

u32 profile_process(struct profile *profile, const char *name)
{
	char *safe = text_safe(*name ? name : PROFILE_UNKNOWN);
	u32 number = intern_add_text(&profile->processes, safe);

	free(safe);
	return number;
}

void profile_free(struct profile *profile)
{
	for (size_t i = 0; i < profile->cgroup_count; i++)
		names_free(&profile->cgroups[i].names);
	free(profile->event);
	free(profile->tree);
	free(profile->method);
	free(profile->host);
	stacks_free(&profile->stacks);
	intern_free(&profile->paths);
	free(profile->cgroups);
	intern_free(&profile->processes);
	free(profile->streams);
	*profile = (struct profile){};
}

char *profile_summary(const struct profile *profile)
{
	char merged[64] = "";

	if (profile->merged)
		snprintf(merged, sizeof(merged), ", %llu past the limit on streams", profile->merged);
	return xasprintf("%llu samples of %s (%s %llu) in %.2f s; %llu lost, %llu in unnamed cgroups, throttled %llu times%s",
			 profile->samples, profile->event, profile->period ? "period" : "frequency",
			 profile->period ?: profile->frequency,
			 (double)profile->duration / NSEC_PER_SEC,
			 profile->lost, profile->unnamed, profile->throttled, merged);
}

bool profile_is_of_clock(const struct profile *profile)
{
	return !strncmp(profile->event, "cpu-clock", strlen("cpu-clock")) ||
	       !strncmp(profile->event, "task-clock", strlen("task-clock"));
}

bool path_in_tree(const char *path, const char *tree)
{
	return !strcmp(path, tree) || cgroup_path_is_below(path, tree);
}
