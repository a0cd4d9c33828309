// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>

#include "symbols/elf.h"
#include "symbols/object.h"

#define DELETED		" (deleted)"

struct object {
	char *name;
	struct symtab symbols;
	bool missing;
	/* A file can be written again, or its inode reused, while we record. */
	struct timespec modified;
	off_t size;
};

/* An open file, and the root under which it was found. */
struct source {
	int fd;
	int root;
	struct stat info;
};

static bool is_file(const struct mapping *mapping)
{
	return mapping->inode && mapping->path[0] == '/';
}

static char *object_name(const struct mapping *mapping)
{
	const char *path = mapping->path;
	size_t length = strlen(path);

	if (!is_file(mapping))
		return xstrdup(strcmp(path, "[vdso]") ? "[anon]" : path);
	if (length > strlen(DELETED) && !strcmp(path + length - strlen(DELETED), DELETED))
		length -= strlen(DELETED);
	return xstrndup(path, length);
}

/*
 * @inode is 0 for any. The device is not compared, since overlayfs and btrfs show
 * stat() another one, and overlayfs may put its own bits at the top of the inode.
 */
static bool try_open(struct source *source, int root, const char *path, u64 inode)
{
	source->fd = open_regular(root, path);
	if (source->fd < 0)
		return false;
	if (!fstat(source->fd, &source->info) && (!inode || (u32)source->info.st_ino == (u32)inode))
		return true;
	close(source->fd);
	return false;
}

/* The link shows the path from our root, and @path is from that process's. */
static bool leads_to(const char *link, const char *path)
{
	char target[PATH_MAX];
	ssize_t length = readlink(link, target, sizeof(target));
	ssize_t tail = strlen(path);

	return length >= tail && !memcmp(target + length - tail, path, tail);
}

/*
 * This reaches even a deleted file, but takes more privilege, and time. The end is
 * left open: a loader maps a file's first segment over all its span, and then cuts it.
 */
static bool open_mapped(struct source *source, const struct mapping *mapping, pid_t pid,
			bool is_owner)
{
	char *pattern = xasprintf("/proc/%d/map_files/%llx-*", pid, mapping->start);
	bool found = false;
	glob_t links = {};

	if (!glob(pattern, GLOB_NOSORT, NULL, &links)) {
		const char *link = links.gl_pathv[0];
		/* Linux 6.1 maps a file that overlayfs has copied up under another inode. */
		u64 inode = is_owner && leads_to(link, mapping->path) ? 0 : mapping->inode;

		found = try_open(source, AT_FDCWD, link, inode);
	}
	globfree(&links);
	free(pattern);
	return found;
}

static bool open_through(struct source *source, const struct mapping *mapping, pid_t pid,
			 bool is_owner)
{
	char *root = xasprintf("/proc/%d/root", pid);

	source->root = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
	free(root);
	if (source->root < 0)
		return false;
	if (try_open(source, source->root, mapping->path, mapping->inode) ||
	    open_mapped(source, mapping, pid, is_owner))
		return true;
	close(source->root);
	return false;
}

static bool open_source(struct source *source, const struct mapping *mapping,
			const pid_t *pids, size_t pid_count)
{
	for (size_t i = 0; i < pid_count; i++)
		if (open_through(source, mapping, pids[i], !i))
			return true;
	return open_through(source, mapping, getpid(), false);
}

static struct object **latest_at(struct objects *objects, const struct mapping *mapping)
{
	/* A 32-bit process has its own vDSO, which ours says nothing about. */
	char *place = xasprintf("%llx %llx %d %s", mapping->device, mapping->inode,
				!is_file(mapping) && mapping->start >> 32, mapping->path);
	u32 count = objects->places.count;
	u32 number = intern_add_text(&objects->places, place);

	free(place);
	return number == count ? APPEND(objects->latest, count) : &objects->latest[number];
}

static struct object *add_object(struct objects *objects, const struct mapping *mapping)
{
	struct object *object = xcalloc(1, sizeof(*object));

	object->name = object_name(mapping);
	object->missing = is_file(mapping);
	if (!strcmp(object->name, "[vdso]") && mapping->start >> 32)
		elf_read_vdso(&object->symbols);
	*APPEND(objects->all, objects->count) = object;
	return object;
}

static bool is_current(const struct object *object, const struct stat *info)
{
	return object->size == info->st_size && object->modified.tv_sec == info->st_mtim.tv_sec &&
	       object->modified.tv_nsec == info->st_mtim.tv_nsec;
}

struct object *objects_get(struct objects *objects, const struct mapping *mapping,
			   const pid_t *pids, size_t pid_count)
{
	struct object **latest = latest_at(objects, mapping);
	struct source source;

	if (!is_file(mapping) || !open_source(&source, mapping, pids, pid_count)) {
		if (!*latest)
			*latest = add_object(objects, mapping);
		return *latest;
	}
	if (!*latest || !is_current(*latest, &source.info)) {
		struct object *object = add_object(objects, mapping);

		elf_read_symbols(&object->symbols, source.fd, source.root, object->name);
		object->missing = false;
		object->modified = source.info.st_mtim;
		object->size = source.info.st_size;
		*latest = object;
	}
	close(source.fd);
	close(source.root);
	return *latest;
}

u32 object_frame(struct object *object, u64 offset, struct stacks *stacks)
{
	u32 frame = symtab_frame(&object->symbols, offset, stacks);

	if (frame == INTERN_NONE)
		return stacks_add_frame(stacks, (struct frame){ object->name, "", offset });
	return frame;
}

void objects_warn(const struct objects *objects)
{
	const char *first = NULL;
	size_t missing = 0;

	for (size_t i = 0; i < objects->count; i++)
		if (objects->all[i]->missing && !missing++)
			first = objects->all[i]->name;
	if (missing)
		pr_warn("some frames have no symbols: %zu of the sampled files had gone or could not be read, such as %s",
			missing, first);
}

void objects_free(struct objects *objects)
{
	for (size_t i = 0; i < objects->count; i++) {
		symtab_free(&objects->all[i]->symbols);
		free(objects->all[i]->name);
		free(objects->all[i]);
	}
	free(objects->all);
	free(objects->latest);
	intern_free(&objects->places);
}
