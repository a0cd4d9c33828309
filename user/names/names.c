// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "names/follow.h"
#include "names/names.h"

/* Tidying reads every directory again, so it waits for this many new containers. */
#define TIDY_AFTER	256

const char *const name_keys[NAME_FIELDS] = {
	[NAME_CONTAINER]	= "container",
	[NAME_POD]		= "pod",
	[NAME_NAMESPACE]	= "namespace",
	[NAME_IMAGE]		= "image",
	[NAME_UNIT]		= "unit",
};

struct namer {
	struct follower follower;
	bool missed[RUNTIMES], warned[RUNTIMES];
	bool warned_of_error;
};

/* What a path has said so far, from the root down. The innermost name of each kind wins. */
struct descent {
	const char *fields[NAME_FIELDS];
	const char *titled;	/* the end of the innermost component that has a name */
	enum cgroup_role titled_role, role;
	char *machine;
	u32 user;
	bool settled;
};

struct namer *namer_new(bool follow)
{
	struct namer *namer = xcalloc(1, sizeof(*namer));

	follower_start(&namer->follower, follow);
	return namer;
}

void namer_free(struct namer *namer)
{
	if (namer)
		follower_stop(&namer->follower);
	free(namer);
}

/* One is added, so that zeroed names are out of date. */
u64 namer_version(const struct namer *namer)
{
	return namer->follower.runtimes.roster.version + 1;
}

/* A user's files are believed only about cgroups in that user's slice. */
static struct roster_entry *find_entry(struct follower *follower, const struct component *component,
				       u32 user)
{
	const struct roster *roster = &follower->runtimes.roster;
	size_t length = strlen(component->key);

	if (component->role == ROLE_POD)
		return roster_find(roster, OWNER_KUBELET, component->key, length);

	struct roster_entry *entry = roster_find(roster, 0, component->key, length);

	if (entry || !user)
		return entry;
	follower_add_user(follower, user);
	return roster_find(roster, user, component->key, length);
}

static bool take_entry(struct descent *descent, struct namer *namer,
		       const struct component *component)
{
	struct roster_entry *entry = find_entry(&namer->follower, component, descent->user);
	bool is_pod = component->role == ROLE_POD;

	if (entry)
		runtimes_refresh(&namer->follower.runtimes, entry);
	descent->settled &= entry && entry->complete;
	if (!entry || !entry->fields[is_pod ? NAME_POD : NAME_CONTAINER]) {
		for (enum runtime i = 0; i < RUNTIMES; i++)
			namer->missed[i] |= is_pod ? i == RUNTIME_KUBELET :
				component->runtime == i || component->runtime == RUNTIMES;
		return false;
	}
	for (enum name_field field = 0; field < NAME_UNIT; field++)
		if (entry->fields[field] || field == NAME_CONTAINER || field == NAME_IMAGE)
			descent->fields[field] = entry->fields[field];
	return true;
}

static void take_component(struct descent *descent, struct namer *namer, const char *name,
			   const char *end)
{
	struct component component;

	component_parse(&component, name, end - name);
	descent->role = component.role;
	descent->user = descent->user ?: component_user(name);
	descent->fields[NAME_UNIT] = component.unit ?: descent->fields[NAME_UNIT];
	if (component.role == ROLE_MACHINE) {
		free(descent->machine);
		descent->machine = text_safe(component.key);
		descent->fields[NAME_CONTAINER] = descent->machine;
		descent->fields[NAME_IMAGE] = NULL;
	} else if (component.role == ROLE_NONE || !take_entry(descent, namer, &component)) {
		return;
	}
	descent->titled = end;
	descent->titled_role = component.role;
}

/* The room that the texts take, each with one byte after it. */
static size_t size_of(const char *const texts[], size_t count)
{
	size_t size = 0;

	for (size_t i = 0; i < count; i++)
		size += texts[i] ? strlen(texts[i]) + 1 : 0;
	return size;
}

/* Joins the parts that are not NULL with slashes. Returns the end. */
static char *join(char *to, const char *const parts[3])
{
	char *end = to;

	*end = '\0';
	for (size_t i = 0; i < 3; i++) {
		if (!parts[i])
			continue;
		if (end > to)
			*end++ = '/';
		end = stpcpy(end, parts[i]);
	}
	return end;
}

/* Thousands of cgroups have names, so each takes one allocation. Returns its @spare bytes. */
static char *store_fields(struct names *names, const char *const fields[NAME_FIELDS], size_t spare)
{
	char *old = names->text, *to = xmalloc(size_of(fields, NAME_FIELDS) + spare + 1);

	names->text = to;
	for (enum name_field field = 0; field < NAME_FIELDS; field++) {
		names->fields[field] = fields[field] ? to : NULL;
		if (fields[field])
			to = stpcpy(to, fields[field]) + 1;
	}
	free(old);
	return to;
}

void names_add(struct names *names, enum name_field field, const char *name)
{
	const char *fields[NAME_FIELDS];

	if (names->fields[field])
		return;
	memcpy(fields, names->fields, sizeof(fields));
	fields[field] = name;
	store_fields(names, fields, 0);
}

/* @rest is the part of the path below the component that has the name. */
static void store_titled(struct names *names, struct descent *descent, const char *rest)
{
	const char **fields = descent->fields;
	const char *parts[3] = { fields[NAME_NAMESPACE], fields[NAME_POD], fields[NAME_CONTAINER] };
	bool is_monitor = descent->titled_role == ROLE_MONITOR;
	const char *note = is_monitor ? " (conmon)" : "";

	/* What the monitor counts is not the container's. */
	if (is_monitor)
		fields[NAME_CONTAINER] = fields[NAME_IMAGE] = NULL;
	names->title = store_fields(names, fields, size_of(parts, 3) + strlen(note) + strlen(rest));

	char *end = join(names->title, parts);

	stpcpy(stpcpy(end, note), rest);
	if (!*rest)
		names->brief = parts[2] ? end - strlen(parts[2]) : names->title;
}

/* A cgroup with no name of its own is shown as a path below the one that has. */
static void store_below(struct names *names, const struct descent *descent, const char *title,
			const char *path)
{
	const char *parts[3] = { title, path };

	names->title = store_fields(names, descent->fields, size_of(parts, 3));
	join(names->title, parts);
}

/* @path leads down from the cgroup that has the names @above. */
static void find_names(struct names *names, struct namer *namer, const struct names *above,
		       const char *path)
{
	struct descent descent = { .user = above->user, .settled = true };
	size_t length = strlen(path);
	char *copy = memcpy(xmalloc(length + 1), path, length + 1);

	*names = (struct names){ .version = namer_version(namer) };
	memcpy(descent.fields, above->fields, sizeof(descent.fields));
	for (char *name = copy, *end = NULL; name < copy + length; name = end + 1) {
		end = strchrnul(name, '/');
		*end = '\0';
		if (*name)
			take_component(&descent, namer, name, end);
	}
	if (descent.titled)
		store_titled(names, &descent, path + (descent.titled - copy));
	else if (above->title)
		store_below(names, &descent, above->title, path);
	else
		store_fields(names, descent.fields, 0);
	names->role = descent.role;
	names->user = descent.user;
	names->settled = descent.settled;
	free(descent.machine);
	free(copy);
}

static bool has_more(const struct names *names, const struct names *than)
{
	int more = 0;

	for (enum name_field field = 0; field < NAME_FIELDS; field++)
		more += !!names->fields[field] - !!than->fields[field];
	return more ? more > 0 : names->brief && !than->brief;
}

bool names_update(struct names *names, struct namer *namer, const char *path,
		  const struct names *parent)
{
	static const struct names root;
	struct follower *follower = &namer->follower;
	struct names found;

	if (names->settled || names->version == namer_version(namer))
		return false;

	/* Names that may yet change are no shortcut. */
	const char *slash = parent && parent->settled ? strrchr(path, '/') : NULL;
	const struct names *above = slash ? parent : &root;

	path = slash ? slash + 1 : path;
	pthread_mutex_lock(&follower->lock);
	find_names(&found, namer, above, path);
	if (!found.settled && !names->version) {
		follower_catch_up(follower);
		if (found.version != namer_version(namer)) {
			names_free(&found);
			find_names(&found, namer, above, path);
		}
	}
	pthread_mutex_unlock(&follower->lock);

	/* A name that is in use stays, unless there is more to say. */
	if (names->version && !has_more(&found, names)) {
		names->version = found.version;
		names->settled = found.settled;
		names_free(&found);
		return false;
	}
	names_free(names);
	*names = found;
	return true;
}

void names_free(struct names *names)
{
	free(names->text);
	*names = (struct names){};
}

/* "shop/web-0/nginx" is also known as "web-0/nginx" and as "nginx". */
static bool ends_title(const char *title, const char *typed)
{
	size_t length = strlen(typed), whole = strlen(title);

	return length <= whole && !strcmp(title + whole - length, typed) &&
	       (length == whole || title[whole - length - 1] == '/');
}

static bool has_key(const char *path, const char *typed)
{
	const char *slash = strrchr(path, '/'), *last = slash ? slash + 1 : path;
	struct component component;

	component_parse(&component, last, strlen(last));
	if (component.unit && !strcmp(component.unit, typed))
		return true;
	return component.role == ROLE_CONTAINER && strlen(typed) >= SHORT_ID_LENGTH &&
	       !strncmp(component.key, typed, strlen(typed));
}

bool names_match(const struct names *names, const char *path, const char *typed)
{
	return has_key(path, typed) || (names->brief && ends_title(names->title, typed));
}

static bool is_titled(char *const fields[NAME_FIELDS], const char *container, const char *typed)
{
	const char *parts[3] = { fields[NAME_NAMESPACE], fields[NAME_POD], container };
	char *title = xmalloc(size_of(parts, 3) + 1);

	join(title, parts);

	bool matches = ends_title(title, typed);

	free(title);
	return matches;
}

bool names_cover(char *const fields[NAME_FIELDS], const char *path, const char *typed)
{
	if ((fields[NAME_CONTAINER] && is_titled(fields, fields[NAME_CONTAINER], typed)) ||
	    (fields[NAME_POD] && is_titled(fields, NULL, typed)) ||
	    (fields[NAME_UNIT] && !strcmp(fields[NAME_UNIT], typed)))
		return true;

	char *copy = xstrdup(path), *rest = copy;
	bool found = false;

	while (rest && !found)
		found = has_key(strsep(&rest, "/"), typed);
	free(copy);
	return found;
}

void namer_warn(struct namer *namer)
{
	struct follower *follower = &namer->follower;

	pthread_mutex_lock(&follower->lock);
	for (enum runtime i = 0; i < RUNTIMES; i++) {
		if (!namer->missed[i] || !follower->runtimes.trouble[i] || namer->warned[i])
			continue;
		pr_warn("some containers have no name; cannot read %s", follower->runtimes.trouble[i]);
		namer->warned[i] = true;
	}
	if (follower->error && !namer->warned_of_error) {
		pr_warn("new containers may have no name; cannot watch for them: %s; see the fs.inotify sysctls",
			strerror(follower->error));
		namer->warned_of_error = true;
	}
	pthread_mutex_unlock(&follower->lock);
}

void namer_tidy(struct namer *namer)
{
	struct follower *follower = &namer->follower;

	pthread_mutex_lock(&follower->lock);
	if (follower->runtimes.roster.added >= TIDY_AFTER) {
		roster_grow_older(&follower->runtimes.roster);
		follower_scan(follower);
	}
	pthread_mutex_unlock(&follower->lock);
}
