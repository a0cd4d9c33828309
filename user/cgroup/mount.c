// SPDX-License-Identifier: GPL-2.0
/* Finds where the root of the caller's cgroup namespace is mounted. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>
#include <linux/magic.h>

#include "cgroup/mount.h"
#include "util/parse.h"

#define HOST_ROOT_ID	1

/* What a mount shows, best first. */
enum reach {
	REACH_ROOT,	/* the namespace's root */
	REACH_ABOVE,	/* more: the mount was made before the namespace was entered */
	REACH_BELOW,	/* one subtree, which then stands for the root */
	REACH_NONE,
};

struct search {
	struct cgroup_mount *mount;
	enum reach reach;
	char *root;	/* the first mount's root, as mountinfo has it */
	bool has_v1;
};

/* mountinfo writes a space, tab, newline or backslash as \ooo. */
static void unescape(char *text)
{
	char *to = text;

	while (*text) {
		if (*text == '\\' && strspn(text + 1, "01234567") >= 3) {
			*to++ = (text[1] & 7) << 6 | (text[2] & 7) << 3 | (text[3] & 7);
			text += 4;
		} else {
			*to++ = *text++;
		}
	}
	*to = '\0';
}

static enum reach reach_of(const char *root)
{
	if (!strcmp(root, "/"))
		return REACH_ROOT;
	if (strcmp(root, "/..") && strncmp(root, "/../", 4))
		return REACH_BELOW;
	while (!strncmp(root, "/..", 3))
		root += 3;
	return *root ? REACH_NONE : REACH_ABOVE;
}

static void forget_dirs(struct cgroup_mount *mount)
{
	while (mount->nr_dirs)
		free(mount->dirs[--mount->nr_dirs]);
}

static void consider(struct search *search, char *line)
{
	struct cgroup_mount *mount = search->mount;
	char *field[5] = {};
	struct statfs fs;

	search->has_v1 |= !!strstr(line, " - cgroup ");
	if (!strstr(line, " - cgroup2 "))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(field); i++)
		field[i] = strsep(&line, " ");

	char *root = field[3], *dir = field[4];
	enum reach reach = reach_of(root);

	/* A later mount may have hidden this one. */
	unescape(dir);
	if (reach == REACH_NONE || statfs(dir, &fs) || fs.f_type != CGROUP2_SUPER_MAGIC)
		return;
	if (reach < search->reach) {
		forget_dirs(mount);
		free(search->root);
		search->root = xstrdup(root);
		search->reach = reach;
	}
	if (!strcmp(root, search->root))
		*APPEND(mount->dirs, mount->nr_dirs) = xstrdup(dir);
}

/* What follows @prefix on the first line of a file that has it, to be freed. */
static char *line_after(const char *path, const char *prefix)
{
	FILE *file = fopen(path, "re");
	char *line = NULL, *rest = NULL;
	size_t size = 0, length = strlen(prefix);

	if (!file)
		return NULL;
	while (!rest && getline(&line, &size, file) > 0)
		if (!strncmp(line, prefix, length))
			rest = xstrndup(line + length, strcspn(line + length, "\n"));
	free(line);
	fclose(file);
	return rest;
}

/* Whether the caller's own cgroup, at @own in its namespace, is under @dir. */
static bool is_namespace_root(const char *dir, const char *own)
{
	char *threads = xasprintf("%s%s/cgroup.threads", dir, own);
	char *tid = xasprintf("%d\n", gettid());
	char *found = line_after(threads, tid);
	bool is_root = found;

	free(found);
	free(tid);
	free(threads);
	return is_root;
}

/* A glob pattern for the directories @levels below @dir. */
static char *pattern_below(const char *dir, size_t levels)
{
	char *pattern = xmalloc(2 * strlen(dir) + 2 * levels + 1), *end = pattern;

	for (; *dir; dir++) {
		if (strchr("*?[\\", *dir))
			*end++ = '\\';
		*end++ = *dir;
	}
	while (levels--)
		end = stpcpy(end, "/*");
	return pattern;
}

/* The kernel says how far below the mount the namespace's root is, but not where. */
static int descend_to_namespace(struct cgroup_mount *mount, size_t levels)
{
	char *own = line_after("/proc/self/cgroup", "0::");
	char *pattern = pattern_below(mount->dirs[0], levels);
	glob_t dirs = {};

	forget_dirs(mount);
	if (own && !glob(pattern, GLOB_ONLYDIR | GLOB_PERIOD | GLOB_NOSORT, NULL, &dirs))
		for (size_t i = 0; i < dirs.gl_pathc && !mount->nr_dirs; i++)
			if (!strstr(dirs.gl_pathv[i], "/../") && !strstr(dirs.gl_pathv[i], "/./") &&
			    is_namespace_root(dirs.gl_pathv[i], own))
				*APPEND(mount->dirs, mount->nr_dirs) = xstrdup(dirs.gl_pathv[i]);
	globfree(&dirs);
	free(pattern);
	free(own);
	if (!mount->nr_dirs)
		return pr_err("cgroup2 was mounted outside this cgroup namespace; mount it again inside");
	return 0;
}

static int open_best(struct search *search)
{
	struct cgroup_mount *mount = search->mount;

	if (!mount->nr_dirs)
		return pr_err("%s; cgperf needs cgroup v2: run 'mount -t cgroup2 none DIR'",
			      search->has_v1 ? "only cgroup v1 is mounted" : "no cgroups are mounted");
	if (search->reach == REACH_ABOVE && descend_to_namespace(mount, strlen(search->root) / 3))
		return -1;
	mount->fd = open(mount->dirs[0], O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (mount->fd < 0)
		return pr_err("cannot open %s: %s", mount->dirs[0], strerror(errno));
	return 0;
}

/* Otherwise a container's counts would pass for the machine's. */
static void warn_if_partial(const struct search *search)
{
	struct stat root;

	if (fstat(search->mount->fd, &root) || root.st_ino == HOST_ROOT_ID)
		return;
	if (search->reach == REACH_BELOW)
		pr_warn("only the cgroup '%s' is mounted, so '/' means that one", search->root);
	else
		pr_warn("this cgroup namespace hides the host, so '/' is only this container; to see the rest, run it with --cgroupns=host");
}

int cgroup_mount_open(struct cgroup_mount *mount)
{
	struct search search = { .mount = mount, .reach = REACH_NONE };
	FILE *file = fopen("/proc/self/mountinfo", "re");
	char *line = NULL;
	size_t size = 0;

	*mount = (struct cgroup_mount){ .fd = -1 };
	if (!file)
		return pr_err("cannot read /proc/self/mountinfo: %s; is /proc mounted?",
			      strerror(errno));
	while (getline(&line, &size, file) > 0)
		consider(&search, line);
	free(line);
	fclose(file);

	int err = open_best(&search);

	if (!err)
		warn_if_partial(&search);
	free(search.root);
	if (err)
		cgroup_mount_close(mount);
	return err;
}

void cgroup_mount_close(struct cgroup_mount *mount)
{
	if (mount->nr_dirs && mount->fd >= 0)
		close(mount->fd);
	forget_dirs(mount);
	free(mount->dirs);
	*mount = (struct cgroup_mount){ .fd = -1 };
}
