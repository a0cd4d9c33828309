// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "cgroup/mount.h"
#include "names/names.h"
#include "profile/view.h"

static void add_ancestors(struct profile *profile)
{
	intern_add_text(&profile->paths, profile->tree);
	/* A new parent joins the end of the list, and so gets its own turn. */
	for (u32 i = 0; i < profile->paths.count; i++) {
		char *path = xstrdup(intern_key(&profile->paths, i));
		char *slash = strrchr(path, '/');

		if (slash && strcmp(path, profile->tree)) {
			*slash = '\0';
			intern_add_text(&profile->paths, path);
		}
		free(path);
	}
}

/* A slash sorts first, so that "a/b" follows "a" and "a-b" does not part them. */
static int tree_order(char c)
{
	return c == '/' ? 1 : (u8)c;
}

static int by_path(const void *left, const void *right)
{
	const char *a = ((const struct view_cgroup *)left)->path;
	const char *b = ((const struct view_cgroup *)right)->path;

	while (*a && *a == *b) {
		a++;
		b++;
	}
	return tree_order(*a) - tree_order(*b);
}

static void list_cgroups(struct profile_view *view)
{
	static const struct profile_cgroup ancestor;
	const struct profile *profile = &view->profile;
	const struct intern *paths = &profile->paths;

	view->count = paths->count;
	view->cgroups = xcalloc(view->count, sizeof(*view->cgroups));
	for (u32 i = 0; i < view->count; i++) {
		view->cgroups[i].path = intern_key(paths, i);
		view->cgroups[i].names = i < profile->cgroup_count ?
					 profile->cgroups[i].names.fields : ancestor.names.fields;
	}
	qsort(view->cgroups, view->count, sizeof(*view->cgroups), by_path);
}

/* A counting sort into the cgroups' order, after which a subtree's streams are adjacent. */
static void sort_streams(struct profile_view *view)
{
	struct profile *profile = &view->profile;
	struct stream *sorted = xcalloc(profile->stream_count, sizeof(*sorted));
	size_t *place = xcalloc(view->count, sizeof(*place));
	size_t used = 0;

	for (size_t i = 0; i < profile->stream_count; i++)
		place[profile->streams[i].path]++;
	for (size_t i = 0; i < view->count; i++) {
		struct view_cgroup *cgroup = &view->cgroups[i];
		u32 path = intern_add_text(&profile->paths, cgroup->path);

		cgroup->first = used;
		used += place[path];
		cgroup->below = used;
		place[path] = cgroup->first;
	}
	for (size_t i = 0; i < profile->stream_count; i++)
		sorted[place[profile->streams[i].path]++] = profile->streams[i];
	free(place);
	free(profile->streams);
	profile->streams = sorted;
}

static void link_subtrees(struct profile_view *view)
{
	for (size_t i = view->count; i--;) {
		struct view_cgroup *cgroup = &view->cgroups[i];
		struct view_cgroup *next = cgroup + 1;

		while (next < view->cgroups + view->count && path_in_tree(next->path, cgroup->path))
			next = next->next;
		cgroup->next = next;
		cgroup->end = next[-1].below;
	}
}

int view_open(struct profile_view *view, const char *file)
{
	*view = (struct profile_view){ .file = file, .stacks = &view->profile.stacks };
	if (profile_read(&view->profile, file))
		return -1;
	add_ancestors(&view->profile);
	list_cgroups(view);
	sort_streams(view);
	link_subtrees(view);
	return 0;
}

void view_close(struct profile_view *view)
{
	profile_free(&view->profile);
	free(view->own_stacks);
	free(view->cgroups);
}

u64 view_hits(const struct profile_view *view, size_t first, size_t end)
{
	u64 hits = 0;

	while (first < end)
		hits += view->profile.streams[first++].hits;
	return hits;
}

static bool has_name(const struct view_cgroup *cgroup, const char *name)
{
	return names_cover(cgroup->names, cgroup->path, name);
}

static bool path_has_name(const struct view_cgroup *cgroup, const char *name)
{
	char *no_names[NAME_FIELDS] = {};

	return names_cover(no_names, cgroup->path, name);
}

static bool agree_on(const struct view_cgroup *a, const struct view_cgroup *b, enum name_field field)
{
	return !strcmp(a->names[field] ?: "", b->names[field] ?: "");
}

/* Whether @cgroup has @name from the same container or pod as @first. */
static bool shares_name(const struct view_cgroup *cgroup, const struct view_cgroup *first,
			const char *name)
{
	return has_name(cgroup, name) && !path_has_name(cgroup, name) &&
	       agree_on(cgroup, first, NAME_NAMESPACE) &&
	       agree_on(cgroup, first, first->names[NAME_POD] ? NAME_POD : NAME_CONTAINER);
}

/*
 * Finds the smallest subtree that holds all the cgroups with @name. If they are not all of
 * one thing, or others were sampled there too, this returns -1 after a message.
 */
static int find_named(const struct profile_view *view, const char *name,
		      const struct view_cgroup **found)
{
	const struct view_cgroup *first = NULL, *last = NULL;

	for (size_t i = 0; i < view->count; i++) {
		if (has_name(&view->cgroups[i], name)) {
			last = &view->cgroups[i];
			first = first ?: last;
		}
	}
	*found = first;
	if (!first)
		return 0;
	while ((*found)->next <= last)
		--*found;
	if (first == last || path_has_name(*found, name))
		return 0;
	for (const struct view_cgroup *cgroup = *found; cgroup < (*found)->next; cgroup++)
		if (cgroup->first < cgroup->below && !shares_name(cgroup, first, name))
			return pr_err("several cgroups of %s are called '%s', such as %s and %s; give a path",
				      view->file, name, first->path, last->path);
	return 0;
}

const struct view_cgroup *view_find(const struct profile_view *view, const char *typed)
{
	/* The profile may be another machine's, so this one's mounts say nothing. */
	struct cgroup_mount usual = { .dirs = (char *[]){ "/sys/fs/cgroup" }, .nr_dirs = 1 };

	if (!typed)
		return view->cgroups;

	char *canonical = cgroup_canonical(&usual, typed);
	char *path = text_safe(canonical ?: "..");
	const struct view_cgroup *found = bsearch(&(struct view_cgroup){ .path = path },
						  view->cgroups, view->count,
						  sizeof(*view->cgroups), by_path);

	if (!found && find_named(view, typed, &found))
		found = NULL;
	else if (!found && path_in_tree(path, view->profile.tree))
		pr_err("%s has no samples in cgroup '%s'", view->file, typed);
	else if (!found)
		pr_err("%s covers only the tree '%s', and '%s' is outside it", view->file,
		       view->profile.tree, typed);
	free(path);
	free(canonical);
	return found;
}
