// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "elf/elf.h"
#include "process/origin.h"
#include "process/proc.h"

/*
 * @inode is 0 for any. The device is not compared, since overlayfs and btrfs show
 * stat() another one, and overlayfs may put its own bits at the top of the inode.
 */
static bool try_open(struct origin *origin, int root, const char *path, u64 inode)
{
	origin->fd = open_regular(root, path);
	if (origin->fd < 0)
		return false;
	if (!fstat(origin->fd, &origin->info) && (!inode || (u32)origin->info.st_ino == (u32)inode))
		return true;
	close(origin->fd);
	errno = ESTALE;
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

/* A mapping may have been cut or joined since, so this takes any that holds @address. */
static char *find_link(int process, u64 address)
{
	int list = openat(process, "map_files", O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (list < 0)
		return NULL;

	DIR *links = xcheck(fdopendir(list));
	char *link = NULL;

	errno = ENOENT;
	for (struct dirent *entry; !link && (entry = readdir(links));) {
		char *end = NULL;

		if (strtoull(entry->d_name, &end, 16) <= address && *end == '-' &&
		    address < strtoull(end + 1, NULL, 16))
			link = xasprintf("/proc/self/fd/%d/map_files/%s", process, entry->d_name);
	}
	closedir(links);
	return link;
}

/* This reaches even a deleted file, but takes more privilege, and time. */
static bool open_mapped(struct origin *origin, const struct mapping *mapping, int process,
			bool is_owner)
{
	char *link = find_link(process, mapping->start);

	if (!link)
		return false;

	/* Linux 6.1 maps a file that overlayfs has copied up under another inode. */
	u64 inode = is_owner && leads_to(link, mapping->path) ? 0 : mapping->inode;
	bool found = try_open(origin, AT_FDCWD, link, inode);

	free(link);
	return found;
}

static int open_through(struct origin *origin, const struct mapping *mapping, pid_t pid,
			bool is_owner)
{
	int process = proc_open_living(pid);
	int error = 0;

	if (process < 0)
		return -ESRCH;
	origin->root = openat(process, "root", O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (origin->root < 0) {
		error = errno == ENOENT ? -ESRCH : -errno;
	} else if (!try_open(origin, origin->root, mapping->path, mapping->inode) &&
		   !open_mapped(origin, mapping, process, is_owner)) {
		error = -errno;
		close(origin->root);
	}
	close(process);
	return error;
}

/* Once its process has gone, a file can be written again, or another can get its inode. */
static bool open_through_other(struct origin *origin, const struct mapping *mapping, pid_t pid)
{
	if (open_through(origin, mapping, pid, false))
		return false;
	if (!mapping->time || written_at(&origin->info) <= mapping->time)
		return true;
	origin_close(origin);
	return false;
}

int origin_open(struct origin *origin, const struct mapping *mapping, const pid_t *pids,
		size_t pid_count)
{
	int error = open_through(origin, mapping, pids[0], true);

	for (size_t i = 1; error && i <= pid_count; i++)
		if (open_through_other(origin, mapping, i < pid_count ? pids[i] : getpid()))
			return 0;
	return error;
}

void origin_close(struct origin *origin)
{
	close(origin->fd);
	close(origin->root);
}
