// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "process/objects.h"

#define DELETED		" (deleted)"
/* An unused object is kept for this many sweeps, for programs that run often but briefly. */
#define MAX_IDLE	3

struct kept_object {
	struct object object;
	char *identity;		/* the same for files that give the same object */
	u32 idle;
};

/* Knowing a file spares reading its tables again, and names code whose file has just gone. */
struct known_file {
	char *key;
	struct kept_object *kept;
	/* A file can be written again, or its inode reused, while we record. */
	struct timespec modified;
	off_t size;
	u32 idle;
};

static bool is_file(const struct mapping *mapping)
{
	return mapping->inode && mapping->path[0] == '/';
}

static char *object_name(const struct mapping *mapping)
{
	const char *path = mapping->path;
	size_t length = strlen(path);

	if (length > strlen(DELETED) && !strcmp(path + length - strlen(DELETED), DELETED))
		length -= strlen(DELETED);
	return xstrndup(path, length);
}

/* This takes over @identity, and reads @file only if no object has that yet. */
static struct kept_object *find_or_read(struct objects *objects, char *identity, const char *name,
					const struct elf_file *file)
{
	for (size_t i = 0; i < objects->count; i++) {
		if (!strcmp(objects->all[i]->identity, identity)) {
			free(identity);
			return objects->all[i];
		}
	}

	struct kept_object *kept = xcalloc(1, sizeof(*kept));

	kept->identity = identity;
	object_read(&kept->object, name, file, objects->detail);
	*APPEND(objects->all, objects->count) = kept;
	return kept;
}

static struct kept_object *get_unread(struct objects *objects, const char *name)
{
	return find_or_read(objects, xasprintf("unread %s", name), name, NULL);
}

/* A build may come stripped or not, and with a debug file or not. */
static struct kept_object *get_file(struct objects *objects, const struct origin *origin,
				    const char *name)
{
	const struct stat *info = &origin->info;
	struct elf_file file;
	bool is_elf = elf_file_open(&file, origin->fd, origin->root, name);
	char *identity = file.build_id ?
		xasprintf("build %s %ld %d %s", file.build_id, info->st_size, file.debug_fd < 0, name) :
		xasprintf("file %lx %lx %ld %ld.%ld %s", info->st_dev, info->st_ino, info->st_size,
			  info->st_mtim.tv_sec, info->st_mtim.tv_nsec, name);
	struct kept_object *kept = find_or_read(objects, identity, name, is_elf ? &file : NULL);

	elf_file_close(&file);
	return kept;
}

/* A 32-bit process has its own vDSO, which ours says nothing about. */
static struct kept_object *get_vdso(struct objects *objects, const struct mapping *mapping)
{
	struct origin origin = { .fd = mapping->start >> 32 ? elf_open_vdso() : -1, .root = AT_FDCWD };

	if (origin.fd < 0)
		return get_unread(objects, mapping->path);

	struct kept_object *kept = get_file(objects, &origin, mapping->path);

	close(origin.fd);
	return kept;
}

static int by_key(const void *a, const void *b)
{
	return strcmp(((const struct known_file *)a)->key, ((const struct known_file *)b)->key);
}

static void free_known_file(void *known)
{
	free(((struct known_file *)known)->key);
	free(known);
}

static struct known_file *get_known_file(struct objects *objects, const struct mapping *mapping)
{
	struct known_file *known = xcalloc(1, sizeof(*known));

	known->key = xasprintf("%llx %llx %llx %s", mapping->device, mapping->inode,
			       mapping->generation, mapping->path);

	struct known_file **found = xcheck(tsearch(known, &objects->known_files, by_key));

	if (*found != known)
		free_known_file(known);
	(*found)->idle = 0;
	return *found;
}

static bool is_current(const struct known_file *known, const struct stat *info)
{
	return known->size == info->st_size && known->modified.tv_sec == info->st_mtim.tv_sec &&
	       known->modified.tv_nsec == info->st_mtim.tv_nsec;
}

static void note_unread(struct objects *objects, const char *name, int error)
{
	if (!objects->unread++)
		objects->first_unread = xasprintf("%s: %s", name,
						  error == ESRCH ? "its process had ended" :
								   strerror(error));
}

static struct kept_object *get_mapped(struct objects *objects, const struct mapping *mapping,
				      const pid_t *pids, size_t pid_count)
{
	struct known_file *known = get_known_file(objects, mapping);
	char *name = object_name(mapping);
	struct origin origin;
	int error = origin_open(&origin, mapping, pids, pid_count);

	if (error && !known->kept) {
		note_unread(objects, name, -error);
		known->kept = get_unread(objects, name);
	} else if (!error && !is_current(known, &origin.info)) {
		known->kept = get_file(objects, &origin, name);
		known->modified = origin.info.st_mtim;
		known->size = origin.info.st_size;
	}
	if (!error)
		origin_close(&origin);
	free(name);
	return known->kept;
}

struct object *objects_get(struct objects *objects, const struct mapping *mapping,
			   const pid_t *pids, size_t pid_count)
{
	struct kept_object *kept = NULL;

	if (is_file(mapping))
		kept = get_mapped(objects, mapping, pids, pid_count);
	else if (!strcmp(mapping->path, "[vdso]"))
		kept = get_vdso(objects, mapping);
	else
		kept = get_unread(objects, "[anon]");
	kept->idle = 0;
	return &kept->object;
}

void objects_keep(struct object *object)
{
	((struct kept_object *)object)->idle = 0;
}

struct old_files {
	struct known_file **all;
	size_t count;
};

static void age_known_file(const void *node, VISIT visit, void *data)
{
	struct known_file *known = *(struct known_file *const *)node;
	struct old_files *old = data;

	if ((visit == postorder || visit == leaf) && ++known->idle > MAX_IDLE)
		*APPEND(old->all, old->count) = known;
}

static void free_kept(struct kept_object *kept)
{
	object_free(&kept->object);
	free(kept->identity);
	free(kept);
}

/* An object is never idle for longer than a file that leads to it, so the file goes first. */
void objects_sweep(struct objects *objects)
{
	struct old_files old = {};
	size_t left = 0;

	twalk_r(objects->known_files, age_known_file, &old);
	for (size_t i = 0; i < old.count; i++) {
		tdelete(old.all[i], &objects->known_files, by_key);
		free_known_file(old.all[i]);
	}
	free(old.all);
	for (size_t i = 0; i < objects->count; i++) {
		if (++objects->all[i]->idle > MAX_IDLE)
			free_kept(objects->all[i]);
		else
			objects->all[left++] = objects->all[i];
	}
	objects->count = left;
}

void objects_forget_frames(struct objects *objects)
{
	for (size_t i = 0; i < objects->count; i++)
		object_forget_frames(&objects->all[i]->object);
}

void objects_warn(struct objects *objects)
{
	if (objects->unread)
		pr_warn("some frames have no symbols: %zu of the sampled files could not be read, such as %s",
			objects->unread, objects->first_unread);
	free(objects->first_unread);
	objects->first_unread = NULL;
	objects->unread = 0;
}

void objects_free(struct objects *objects)
{
	for (size_t i = 0; i < objects->count; i++)
		free_kept(objects->all[i]);
	free(objects->all);
	free(objects->first_unread);
	tdestroy(objects->known_files, free_known_file);
}
