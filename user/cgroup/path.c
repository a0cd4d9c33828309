// SPDX-License-Identifier: GPL-2.0
/* From paths to cgroup ids. A cgroup's id is its directory's inode number. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cgroup/mount.h"

bool cgroup_path_is_below(const char *path, const char *top)
{
	size_t length = strlen(top);

	if (!strcmp(top, "/"))
		return strcmp(path, "/");
	return !strncmp(path, top, length) && path[length] == '/';
}

char *cgroup_path_join(const char *parent, const char *name)
{
	if (!strcmp(parent, "/"))
		return xstrdup(name);

	char *path = xmalloc(strlen(parent) + strlen(name) + 2);

	stpcpy(stpcpy(stpcpy(path, parent), "/"), name);
	return path;
}

/* Writes "/a/b", or "" for the root; false if ".." climbs above that. */
static bool simplify(char *to, const char *from)
{
	char *end = to;

	for (size_t length = 0; *from; from += length) {
		from += strspn(from, "/");
		length = strcspn(from, "/");
		if (length == 2 && !strncmp(from, "..", 2)) {
			end = memrchr(to, '/', end - to);
			if (!end)
				return false;
		} else if (length > 1 || (length && *from != '.')) {
			*end++ = '/';
			end = mempcpy(end, from, length);
		}
	}
	*end = '\0';
	return true;
}

static const char *without_mount(const struct cgroup_mount *mount, const char *path)
{
	for (size_t i = 0; i < mount->nr_dirs; i++) {
		size_t length = strlen(mount->dirs[i]);

		if (!strncmp(path, mount->dirs[i], length) && (!path[length] || path[length] == '/'))
			return path + length;
	}
	return path;
}

char *cgroup_canonical(const struct cgroup_mount *mount, const char *typed)
{
	char *simple = xmalloc(strlen(typed) + 2), *path = NULL;

	if (simplify(simple, typed)) {
		const char *inside = *typed == '/' ? without_mount(mount, simple) : simple;

		path = xstrdup(*inside ? inside + 1 : "/");
	}
	free(simple);
	return path;
}

static const char *relative(const char *path)
{
	return strcmp(path, "/") ? path : ".";
}

int cgroup_find_id(const struct cgroup_mount *mount, const char *path, u64 *id)
{
	struct stat root, dir;

	if (fstat(mount->fd, &root) || fstatat(mount->fd, relative(path), &dir, 0))
		return -errno;
	/* Something else may be mounted over the directory, with inode numbers of its own. */
	if (!S_ISDIR(dir.st_mode) || dir.st_dev != root.st_dev)
		return -ENOTDIR;
	*id = dir.st_ino;
	return 0;
}

bool cgroup_exists(const struct cgroup_mount *mount, const char *path, u64 id)
{
	u64 found = 0;

	return !cgroup_find_id(mount, path, &found) && found == id;
}

struct child {
	u64 id;
	char *path;
};

/*
 * The directory that a walk looks paths up from, and the length of their part that leads to it.
 * The kernel's cost grows with the rest, so a deep walk takes a new base every few levels.
 */
struct base {
	int fd;
	size_t length;
	unsigned int levels_below;
};

#define BASE_LEVELS	16

/* Lists first and descends later, so that a walk does not hold a descriptor for each level. */
static void list_children(const struct base *base, const char *path, struct child **children,
			  size_t *count)
{
	const char *rest = relative(path + base->length);
	struct stat info;
	DIR *dir;

	/* Reading a leaf's dozens of files would be most of a walk's cost. */
	if (!fstatat(base->fd, rest, &info, 0) && info.st_nlink == 2)
		return;

	int fd = openat(base->fd, rest, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0) {
		if (errno != ENOENT && errno != ENODEV)
			pr_warn("cannot look inside cgroup '%s': %s", path, strerror(errno));
		return;
	}

	dir = xcheck(fdopendir(fd));
	for (struct dirent *entry = readdir(dir); entry; entry = readdir(dir)) {
		const char *name = entry->d_name;

		if (entry->d_type != DT_DIR || !strcmp(name, ".") || !strcmp(name, ".."))
			continue;

		struct child *child = APPEND(*children, *count);

		child->id = entry->d_ino;
		child->path = cgroup_path_join(path, name);
	}
	closedir(dir);
}

static int walk(struct base base, const struct child *self, u64 parent, cgroup_visit_fn *visit,
		void *ctx)
{
	struct child *children = NULL;
	size_t count = 0;
	int err = visit(ctx, self->id, parent, self->path), fd = -1;

	if (!err)
		list_children(&base, self->path, &children, &count);
	/* Past PATH_MAX the base stays, so that the kernel's limit on a path ends the walk. */
	if (count && ++base.levels_below >= BASE_LEVELS && strlen(self->path) < PATH_MAX)
		fd = openat(base.fd, self->path + base.length, O_PATH | O_CLOEXEC);
	if (fd >= 0)
		base = (struct base){ .fd = fd, .length = strlen(self->path) + 1 };
	for (size_t i = 0; i < count; i++) {
		err = err ?: walk(base, &children[i], self->id, visit, ctx);
		free(children[i].path);
	}
	if (fd >= 0)
		close(fd);
	free(children);
	return err;
}

int cgroup_walk(const struct cgroup_mount *mount, const char *path, cgroup_visit_fn *visit,
		void *ctx)
{
	struct child top = { .path = xstrdup(path) };
	int err = cgroup_find_id(mount, path, &top.id);

	if (!err)
		err = walk((struct base){ .fd = mount->fd }, &top, 0, visit, ctx);
	else if (err == -ENOENT)
		err = 0;
	else
		err = pr_err("cannot walk cgroup '%s': %s", path, strerror(-err));
	free(top.path);
	return err;
}
