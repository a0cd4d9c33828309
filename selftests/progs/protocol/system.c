// SPDX-License-Identifier: GPL-2.0
/* Cgroups, files and children. Any failure ends the test. */

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client.h"

static const char *path_of(const char *cgroup, const char *file)
{
	static __thread char path[PATH_MAX];

	snprintf(path, sizeof(path), CGROUP_ROOT "/%s/%s", cgroup, file);
	return path;
}

uint64_t cgroup_id(const char *name)
{
	struct stat status;

	check(!stat(path_of(name, ""), &status));
	return status.st_ino;
}

uint64_t make_cgroup(const char *name)
{
	if (mkdir(path_of(name, ""), 0755))
		err(1, "mkdir %s", name);
	return cgroup_id(name);
}

void remove_cgroup(const char *name)
{
	if (rmdir(path_of(name, "")))
		err(1, "rmdir %s", name);
}

void join_cgroup(const char *name)
{
	write_file(path_of(name, "cgroup.procs"), "0");
}

/* Takes that many page faults there, and goes to the root. */
void fault_in(const char *cgroup, long pages)
{
	long size = pages * getpagesize();
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	check(memory != MAP_FAILED);
	madvise(memory, size, MADV_NOHUGEPAGE);
	join_cgroup(cgroup);
	for (long at = 0; at < size; at += getpagesize())
		memory[at] = 1;
	join_cgroup("");
	munmap(memory, size);
}

/* Lasts until the next call. */
const char *numbered(const char *prefix, long number)
{
	static char name[NAME_MAX];

	snprintf(name, sizeof(name), "%s%ld", prefix, number);
	return name;
}

uint64_t *make_cgroups(const char *prefix, long count)
{
	uint64_t *ids = allocate(count, sizeof(*ids));

	for (long i = 0; i < count; i++)
		ids[i] = make_cgroup(numbered(prefix, i));
	return ids;
}

void write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	if (fd < 0 || write(fd, text, strlen(text)) < 0)
		err(1, "%s", path);
	close(fd);
}

long read_number(const char *path)
{
	int fd = open(path, O_RDONLY);
	char text[32] = "";

	if (fd < 0 || read(fd, text, sizeof(text) - 1) <= 0)
		err(1, "%s", path);
	close(fd);
	return strtol(text, NULL, 10);
}

/* A session or a dump that outlives its socket would pin the module. */
void wait_until_unused(void)
{
	for (int tries = 0; read_number("/sys/module/cgperf/refcnt"); tries++) {
		if (tries == 6000)
			errx(1, "the module is still in use");
		usleep(10000);
	}
}

void wait_for_success(pid_t child)
{
	int status;

	check(child > 0 && waitpid(child, &status, 0) == child);
	check(!status);
}

void *allocate(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	check(memory);
	return memory;
}

/* These two return 0 or an errno. */
int load_module(void)
{
	static int fd;

	if (!fd)
		fd = open("/cgperf.ko", O_RDONLY);
	family = 0;
	return syscall(SYS_finit_module, fd, "", 0) ? errno : 0;
}

int unload_module(void)
{
	return syscall(SYS_delete_module, "cgperf", O_NONBLOCK) ? errno : 0;
}
