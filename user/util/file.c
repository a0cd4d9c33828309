// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>

#include "util/file.h"
#include "util/util.h"

struct new_file {
	char *target;
	char *temporary;	/* NULL if the target is written in place */
	mode_t mode;
};

static mode_t new_file_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

bool same_file(const char *first, const char *second)
{
	struct stat a, b;

	return !stat(first, &a) && !stat(second, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* NULL if no name leads there, or if the kernel would not follow @link: see protected_symlinks. */
static char *follow_link(const char *link)
{
	char *target = realpath(link, NULL);

	if (target && same_file(link, target))
		return target;
	free(target);
	return NULL;
}

/* A symbolic link stays, and its target is replaced. What cannot be replaced is left to open(). */
static void plan(struct new_file *new, const char *path)
{
	struct stat old;
	bool is_link = !lstat(path, &old) && S_ISLNK(old.st_mode);

	*new = (struct new_file){ .target = (is_link ? follow_link(path) : NULL) ?: xstrdup(path) };

	bool exists = !lstat(new->target, &old);

	new->mode = exists ? old.st_mode & 0777 : new_file_mode();
	if (*path && (!exists || S_ISREG(old.st_mode)))
		new->temporary = xasprintf("%s.XXXXXX", new->target);
}

static int open_new(struct new_file *new, int flags)
{
	if (new->temporary)
		return mkostemp(new->temporary, O_CLOEXEC);
	return open(new->target, O_WRONLY | O_NOCTTY | O_CLOEXEC | flags);
}

static int finish(struct new_file *new, const char *path, int error)
{
	free(new->temporary);
	free(new->target);
	return error ? pr_err("cannot write %s: %s", path, strerror(error)) : 0;
}

int file_check(const char *path)
{
	struct new_file new;
	struct stat info;

	/* Opening and closing a pipe would end it for its reader. */
	if (!stat(path, &info) && S_ISFIFO(info.st_mode))
		return 0;
	plan(&new, path);

	int fd = open_new(&new, 0);

	if (fd < 0)
		return finish(&new, path, errno);
	close(fd);
	if (new.temporary)
		unlink(new.temporary);
	return finish(&new, path, 0);
}

/* Closes @fd, and returns 0 or an errno. */
static int fill(const struct new_file *new, int fd, file_writer *writer, const void *data)
{
	FILE *file = xcheck(fdopen(fd, "w"));
	int error = 0;

	/* Not every file system has modes, and that is no reason to lose a profile. */
	if (new->temporary)
		fchmod(fd, new->mode);
	if (writer(file, data) || fflush(file) || ferror(file) || (new->temporary && fsync(fd)))
		error = errno ?: EIO;
	if (fclose(file) && !error)
		error = errno;
	return error;
}

int file_write(const char *path, file_writer *writer, const void *data)
{
	struct new_file new;

	/* Past "ulimit -f", fail and clean up as on a full disk. */
	signal(SIGXFSZ, SIG_IGN);
	plan(&new, path);

	int fd = open_new(&new, O_TRUNC);

	if (fd < 0)
		return finish(&new, path, errno);

	int error = fill(&new, fd, writer, data);

	if (!error && new.temporary && rename(new.temporary, new.target))
		error = errno;
	if (error && new.temporary)
		unlink(new.temporary);
	return finish(&new, path, error);
}
