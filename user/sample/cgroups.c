// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "sample/cgroups.h"

/* The kernel cuts a path short at this length. */
#define ANNOUNCED_MAX	(PATH_MAX - sizeof(u64) - 1)

int cgroup_follower_open(struct cgroup_follower *follower)
{
	struct stat root;

	if (cgroup_mount_open(&follower->mount))
		return -1;
	if (!fstat(follower->mount.fd, &root) && root.st_ino == CGROUP_ROOT_ID)
		follower->root = xstrdup("");
	return 0;
}

static struct cgroup *remember(struct cgroup_follower *follower, u64 id, const char *path)
{
	struct cgroup *cgroup = cgroup_env_add(&follower->env, id, path);

	if (follower->env.count > follower->count)
		*APPEND(follower->known, follower->count) = cgroup;
	cgroup->gone = false;
	return cgroup;
}

static int visit(void *follower, u64 id, u64 parent, const char *path)
{
	remember(follower, id, path);
	return 0;
}

void cgroup_follower_scan(struct cgroup_follower *follower)
{
	follower->scanned = monotonic_ns();
	cgroup_walk(&follower->mount, "/", visit, follower);
}

/* The kernel's paths ignore namespaces. The tail that leads to @id here shows where we are. */
static void learn_root(struct cgroup_follower *follower, u64 id, const char *path)
{
	struct stat info;

	for (const char *tail = path; tail && !follower->root; tail = strchr(tail + 1, '/'))
		if (!fstatat(follower->mount.fd, tail + 1, &info, 0) && info.st_ino == id)
			follower->root = xstrndup(path, tail - path);
}

void cgroup_follower_add(struct cgroup_follower *follower, u64 id, const char *path)
{
	/* "//enomem" stands for a path that the kernel had no memory for. */
	if (path[0] != '/' || !path[1] || path[1] == '/' || strlen(path) >= ANNOUNCED_MAX)
		return;
	learn_root(follower, id, path);
	if (!follower->root)
		return;

	size_t length = strlen(follower->root);
	bool inside = !strncmp(path, follower->root, length) && path[length] == '/';

	remember(follower, id, inside ? path + length + 1 : "");
}

struct cgroup *cgroup_follower_find(struct cgroup_follower *follower, u64 id, u64 time)
{
	struct cgroup *cgroup = cgroup_env_find(&follower->env, id);

	/* Its record may have been lost. An empty path saves looking for it again. */
	if (!cgroup) {
		if (time >= follower->scanned)
			cgroup_follower_scan(follower);
		cgroup = remember(follower, id, "");
	}
	return *cgroup->path ? cgroup : NULL;
}

/* The kernel announces no removals, so this takes a walk, but only once the count has doubled. */
void cgroup_follower_sweep(struct cgroup_follower *follower)
{
	size_t kept = 0;
	size_t live = 0;

	if (follower->count < follower->sweep_at + 1024)
		return;
	for (size_t i = 0; i < follower->count; i++) {
		struct cgroup *cgroup = follower->known[i];

		if (cgroup->gone) {
			cgroup_env_remove(&follower->env, cgroup);
		} else {
			cgroup->gone = true;
			follower->known[kept++] = cgroup;
		}
	}
	follower->count = kept;
	cgroup_follower_scan(follower);
	for (size_t i = 0; i < follower->count; i++)
		live += !follower->known[i]->gone;
	follower->sweep_at = follower->count + live;
}

void cgroup_follower_clear(struct cgroup_follower *follower)
{
	for (size_t i = 0; i < follower->count; i++)
		follower->known[i]->data = NULL;
}

void cgroup_follower_close(struct cgroup_follower *follower)
{
	cgroup_mount_close(&follower->mount);
	cgroup_env_free(&follower->env);
	free(follower->known);
	free(follower->root);
}
