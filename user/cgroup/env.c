// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "cgroup/env.h"
#include "cgroup/mount.h"

static int compare_ids(const void *a, const void *b)
{
	return COMPARE(((const struct cgroup *)a)->id, ((const struct cgroup *)b)->id);
}

struct cgroup *cgroup_env_find(const struct cgroup_env *env, u64 id)
{
	struct cgroup **found = tfind(&(struct cgroup){ .id = id }, &env->tree, compare_ids);

	return found ? *found : NULL;
}

static void free_cgroup(void *entry)
{
	struct cgroup *cgroup = entry;

	free(cgroup->path);
	free(cgroup);
}

static void take_path(struct cgroup *cgroup, char *path)
{
	const char *slash = strrchr(path, '/');

	free(cgroup->path);
	cgroup->path = path;
	cgroup->name = slash && slash[1] ? slash + 1 : path;
}

static struct cgroup *insert(struct cgroup_env *env, u64 id, char *path)
{
	struct cgroup *cgroup = xmalloc(sizeof(*cgroup));

	*cgroup = (struct cgroup){ .id = id };
	take_path(cgroup, path);

	struct cgroup **found = xcheck(tsearch(cgroup, &env->tree, compare_ids));

	if (*found == cgroup)
		env->count++;
	else
		free_cgroup(cgroup);
	return *found;
}

struct cgroup *cgroup_env_add(struct cgroup_env *env, u64 id, const char *path)
{
	return insert(env, id, text_safe(path));
}

struct cgroup *cgroup_env_add_child(struct cgroup_env *env, u64 id, const struct cgroup *parent,
				    const char *name)
{
	char *safe = text_safe(name);
	char *path = cgroup_path_join(parent->path, safe);

	free(safe);
	return insert(env, id, path);
}

void cgroup_env_set_path(struct cgroup_env *env, u64 id, const char *path)
{
	struct cgroup *cgroup = cgroup_env_find(env, id);

	if (cgroup)
		take_path(cgroup, text_safe(path));
}

void cgroup_env_remove(struct cgroup_env *env, struct cgroup *cgroup)
{
	tdelete(cgroup, &env->tree, compare_ids);
	env->count--;
	free_cgroup(cgroup);
}

void cgroup_env_free(struct cgroup_env *env)
{
	tdestroy(env->tree, free_cgroup);
	*env = (struct cgroup_env){};
}
