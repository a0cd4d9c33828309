// SPDX-License-Identifier: GPL-2.0
/* From what a user typed to a cgroup: by its path, or else by a name that no other cgroup has. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cgroup/mount.h"
#include "names/names.h"

#define MAX_LISTED	20

struct search {
	const char *typed;
	struct namer *namer;
	struct candidate {
		u64 id;
		char *path;
		char *title;
	} *found;
	size_t count;
};

static int consider(void *ctx, u64 id, u64 parent, const char *path)
{
	struct search *search = ctx;
	struct names names = {};

	names_update(&names, search->namer, path);
	if (names_match(&names, path, search->typed))
		*APPEND(search->found, search->count) = (struct candidate){
			id, xstrdup(path), names.title ? xstrdup(names.title) : NULL };
	names_free(&names);
	return 0;
}

static int list_candidates(const struct search *search)
{
	pr_err("%zu cgroups are named '%s'; give one of these:", search->count, search->typed);
	for (size_t i = 0; i < search->count && i < MAX_LISTED; i++) {
		const struct candidate *candidate = &search->found[i];

		if (candidate->title)
			pr_err("  %s (%s)", candidate->path, candidate->title);
		else
			pr_err("  %s", candidate->path);
	}
	if (search->count > MAX_LISTED)
		pr_err("  and %zu more", search->count - MAX_LISTED);
	return -1;
}

int cgroup_find_named(const struct cgroup_mount *mount, const char *name, bool quiet, u64 *id,
		      char **path)
{
	struct search search = { .typed = name, .namer = namer_new(false) };
	int ret = cgroup_walk(mount, "/", consider, &search);

	if (!ret && search.count == 1) {
		*id = search.found->id;
		*path = xstrdup(search.found->path);
	} else if (ret || quiet) {
		ret = -1;
	} else if (search.count) {
		ret = list_candidates(&search);
	} else {
		namer_warn(search.namer);
		ret = pr_err("no cgroup '%s'; name a directory under %s, a container or a unit",
			     name, mount->dirs[0]);
	}
	for (size_t i = 0; i < search.count; i++) {
		free(search.found[i].path);
		free(search.found[i].title);
	}
	free(search.found);
	namer_free(search.namer);
	return ret;
}

int cgroup_resolve(const struct cgroup_mount *mount, const char *typed, u64 *id, char **path)
{
	*path = cgroup_canonical(mount, typed);

	int err = *path ? cgroup_find_id(mount, *path, id) : -ENOENT;

	if (!err)
		return 0;
	free(*path);
	*path = NULL;
	if (err != -ENOENT && err != -ENOTDIR)
		return pr_err("cannot look up cgroup '%s': %s", typed, strerror(-err));
	if (*typed == '/')
		return pr_err("no cgroup '%s'; name a directory under %s", typed, mount->dirs[0]);
	return cgroup_find_named(mount, typed, false, id, path);
}
