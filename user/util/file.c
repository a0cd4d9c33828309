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

struct output {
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
static void plan(struct output *output, const char *path)
{
	struct stat old;
	bool is_link = !lstat(path, &old) && S_ISLNK(old.st_mode);

	*output = (struct output){ .target = (is_link ? follow_link(path) : NULL) ?: xstrdup(path) };

	bool exists = !lstat(output->target, &old);

	output->mode = exists ? old.st_mode & 0777 : new_file_mode();
	if (*path && (!exists || S_ISREG(old.st_mode)))
		output->temporary = xasprintf("%s.XXXXXX", output->target);
}

static int open_output(struct output *output, int flags)
{
	if (output->temporary)
		return mkostemp(output->temporary, O_CLOEXEC);
	return open(output->target, O_WRONLY | O_NOCTTY | O_CLOEXEC | flags);
}

static int finish(struct output *output, const char *path, int error)
{
	free(output->temporary);
	free(output->target);
	return error ? pr_err("cannot write %s: %s", path, strerror(error)) : 0;
}

int output_check(const char *path)
{
	struct output output;
	struct stat info;

	/* Opening and closing a pipe would end it for its reader. */
	if (!stat(path, &info) && S_ISFIFO(info.st_mode))
		return 0;
	plan(&output, path);

	int fd = open_output(&output, 0);

	if (fd < 0)
		return finish(&output, path, errno);
	close(fd);
	if (output.temporary)
		unlink(output.temporary);
	return finish(&output, path, 0);
}

/* Closes @fd, and returns 0 or an errno. */
static int fill(const struct output *output, int fd, output_writer *writer, const void *data)
{
	FILE *file = xcheck(fdopen(fd, "w"));
	int error = 0;

	/* Not every file system has modes, and that is no reason to lose a profile. */
	if (output->temporary)
		fchmod(fd, output->mode);
	if (writer(file, data) || fflush(file) || ferror(file) || (output->temporary && fsync(fd)))
		error = errno ?: EIO;
	if (fclose(file) && !error)
		error = errno;
	return error;
}

int output_write(const char *path, output_writer *writer, const void *data)
{
	struct output output;

	/* Past "ulimit -f", fail and clean up as on a full disk. */
	signal(SIGXFSZ, SIG_IGN);
	plan(&output, path);

	int fd = open_output(&output, O_TRUNC);

	if (fd < 0)
		return finish(&output, path, errno);

	int error = fill(&output, fd, writer, data);

	if (!error && output.temporary && rename(output.temporary, output.target))
		error = errno;
	if (error && output.temporary)
		unlink(output.temporary);
	return finish(&output, path, error);
}
