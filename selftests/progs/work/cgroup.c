// SPDX-License-Identifier: GPL-2.0
/* Making and joining cgroups, under $CGROUP_ROOT or /sys/fs/cgroup. */

#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "work.h"

static const char *path_of(char path[PATH_MAX], const char *cgroup, const char *file)
{
	const char *root = getenv("CGROUP_ROOT") ?: "/sys/fs/cgroup";

	if (snprintf(path, PATH_MAX, "%s/%s/%s", root, cgroup, file) >= PATH_MAX)
		errx(1, "path too long: %s", cgroup);
	return path;
}

int open_cgroup(const char *cgroup, const char *file, int flags)
{
	char path[PATH_MAX];
	int fd = open(path_of(path, cgroup, file), flags);

	if (fd < 0)
		err(1, "%s", path);
	return fd;
}

static void move_self(const char *cgroup, const char *file)
{
	int fd = open_cgroup(cgroup, file, O_WRONLY);

	if (write(fd, "0", 1) != 1)
		err(1, "join %s", cgroup);
	close(fd);
}

void join(const char *cgroup)
{
	move_self(cgroup, "cgroup.procs");
}

static void make_cgroup(const char *cgroup)
{
	char path[PATH_MAX];

	if (mkdir(path_of(path, cgroup, ""), 0755))
		err(1, "mkdir %s", path);
}

static void remove_cgroup(const char *cgroup)
{
	char path[PATH_MAX];

	if (rmdir(path_of(path, cgroup, "")))
		err(1, "rmdir %s", path);
}

static const char *numbered(char name[PATH_MAX], const char *prefix, long number)
{
	snprintf(name, PATH_MAX, "%s%ld", prefix, number);
	return name;
}

void do_join(const struct step *step)
{
	join(step->text);
}

void do_join_thread(const struct step *step)
{
	move_self(step->text, "cgroup.threads");
}

void do_mkdir(const struct step *step)
{
	make_cgroup(step->text);
}

void do_rmdir(const struct step *step)
{
	remove_cgroup(step->text);
}

void do_mkdirs(const struct step *step)
{
	char name[PATH_MAX];

	for (long i = 0; i < step->n[0]; i++)
		make_cgroup(numbered(name, step->text, i));
}

void do_rmdirs(const struct step *step)
{
	char name[PATH_MAX];

	for (long i = 0; i < step->n[0]; i++)
		remove_cgroup(numbered(name, step->text, i));
}

void do_visit(const struct step *step)
{
	char name[PATH_MAX];

	for (long i = 0; i < step->n[0]; i++)
		join(numbered(name, step->text, i));
	join("/");
}

void do_churn(const struct step *step)
{
	char name[PATH_MAX];

	for (long i = 0; i < step->n[0]; i++) {
		make_cgroup(numbered(name, step->text, i));
		join(name);
		take_faults(step->n[1]);
		join("/");
		remove_cgroup(name);
	}
}
