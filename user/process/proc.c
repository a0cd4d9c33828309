// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/syscall.h>

#include "process/proc.h"

static FILE *proc_file(int dir, const char *name)
{
	int fd = openat(dir, name, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? NULL : xcheck(fdopen(fd, "r"));
}

int proc_read_lines(int dir, const char *name, void (*take)(void *data, char *line), void *data)
{
	FILE *file = proc_file(dir, name);
	char *line = NULL;
	size_t room = 0;

	if (!file)
		return errno;
	while (getline(&line, &room, file) > 0)
		take(data, line);
	free(line);
	fclose(file);
	return 0;
}

char *proc_field(int dir, const char *name, const char *key)
{
	FILE *file = proc_file(dir, name);
	char *line = NULL, *value = NULL;
	size_t room = 0, length = strlen(key);

	if (!file)
		return NULL;
	while (!value && getline(&line, &room, file) > 0)
		if (!strncmp(line, key, length))
			value = xstrndup(line + length, strcspn(line + length, "\n"));
	free(line);
	fclose(file);
	return value;
}

/* This line has our pid in each namespace, from that of /proc down to our own. */
bool proc_is_ours(void)
{
	static int ours = -1;

	if (ours < 0) {
		char *pids = proc_field(AT_FDCWD, "/proc/self/status", "NSpid:\t");

		ours = !pids || !strchr(pids, '\t');
		free(pids);
	}
	return ours;
}

/* The kernel shows a pidfd's process under the number that it has in /proc. */
static long translate(pid_t pid)
{
	int fd = syscall(SYS_pidfd_open, pid, 0);

	if (fd < 0)
		return -1;

	char *path = xasprintf("/proc/self/fdinfo/%d", fd);
	char *text = proc_field(AT_FDCWD, path, "Pid:");
	long number = text ? strtol(text, NULL, 10) : -1;

	free(text);
	free(path);
	close(fd);
	errno = ESRCH;
	return number;
}

static int open_number(long number)
{
	char path[32];

	if (number <= 0)
		return -1;
	snprintf(path, sizeof(path), "/proc/%ld", number);
	return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

int proc_open(pid_t pid)
{
	errno = ESRCH;
	return open_number(proc_is_ours() ? pid : translate(pid));
}

static bool has_memory(int dir)
{
	char byte;

	return readlinkat(dir, "exe", &byte, 1) >= 0;
}

int proc_open_living(pid_t pid)
{
	int first = proc_open(pid);

	if (first < 0 || has_memory(first))
		return first;

	int list = openat(first, "task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (list < 0)
		return first;

	DIR *threads = xcheck(fdopendir(list));
	int living = -1;

	/* /proc does not list the other threads, but has a full directory for each. */
	for (struct dirent *entry; living < 0 && (entry = readdir(threads));) {
		living = open_number(strtol(entry->d_name, NULL, 10));
		if (living >= 0 && !has_memory(living)) {
			close(living);
			living = -1;
		}
	}
	closedir(threads);
	if (living < 0)
		return first;
	close(first);
	return living;
}

u64 proc_start_time(int dir)
{
	/* The start time is the 22nd field, and the second ends with the last parenthesis. */
	char *line = proc_field(dir, "stat", "");
	const char *field = line ? strrchr(line, ')') : NULL;
	struct timespec boot;

	for (int number = 2; field && number < 22; number++)
		field = strchr(field + 1, ' ');

	u64 start = field ? strtoull(field, NULL, 10) * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK)) : 0;
	u64 now = monotonic_ns();

	free(line);
	/* The start time is by this clock, which runs on while the machine is suspended. */
	clock_gettime(CLOCK_BOOTTIME, &boot);

	u64 suspended = boot.tv_sec * NSEC_PER_SEC + boot.tv_nsec - now;

	return start > suspended ? start - suspended : 0;
}

u64 written_at(const struct stat *info)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);

	double age = ((double)now.tv_sec - info->st_mtim.tv_sec) * NSEC_PER_SEC +
		     (now.tv_nsec - info->st_mtim.tv_nsec);
	u64 uptime = monotonic_ns();

	/* A time that has yet to come says nothing. */
	return age >= 0 && age < uptime ? uptime - (u64)age : 0;
}
