// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cgroup/mount.h"
#include "cmd/selftest/worker.h"
#include "util/parse.h"

struct order {
	u64 work, amount;
};

/* A single page, so that no huge page can serve several touches with one fault. */
static void take_faults(u64 count)
{
	volatile char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		_exit(EXIT_FAILURE);
	while (count--) {
		*page = 1;
		madvise((void *)page, 1, MADV_DONTNEED);
	}
	munmap((void *)page, 1);
}

/* @count must be at least 2, which is the length of the loop. */
static void run_instructions(u64 count)
{
	u64 turns = count / 2;

#ifdef __aarch64__
	asm volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(turns) : : "cc");
#else
	asm volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#endif
}

/* The channel closes however the parent ends, so a worker is never left behind. */
static _Noreturn void obey(int channel)
{
	struct order order;

	while (read(channel, &order, sizeof(order)) > 0) {
		if (order.work == WORK_FAULTS)
			take_faults(order.amount);
		else
			run_instructions(order.amount);
		send(channel, "", 1, 0);
	}
	_exit(EXIT_SUCCESS);
}

int keep_to_cpu(pid_t pid, u32 cpu)
{
	cpu_set_t set[CPU_LIMIT / CPU_SETSIZE] = {};

	CPU_SET_S(cpu, sizeof(set), set);
	if (sched_setaffinity(pid, sizeof(set), set))
		return pr_err("cannot run on CPU %u: %s", cpu, errno == EINVAL ?
			      "it is not online, or not in this cpuset" : strerror(errno));
	return 0;
}

/* The directory of the caller's cgroup, to be freed; or NULL, after a message. */
static char *own_cgroup(void)
{
	struct cgroup_mount mount;
	char *line = NULL, *dir = NULL;
	size_t size = 0;

	if (cgroup_mount_open(&mount))
		return NULL;

	FILE *file = fopen("/proc/self/cgroup", "re");

	while (file && !dir && getline(&line, &size, file) > 0) {
		line[strcspn(line, "\n")] = '\0';
		if (!strncmp(line, "0::/", 4))
			dir = xasprintf("%s%s", mount.dirs[0], line[4] ? line + 3 : "");
	}
	if (!dir)
		pr_err("cannot find this process's cgroup in /proc/self/cgroup");
	if (file)
		fclose(file);
	free(line);
	cgroup_mount_close(&mount);
	return dir;
}

static int make_cgroup(struct worker *worker)
{
	char *parent = own_cgroup();
	struct stat info;

	if (!parent)
		return -1;

	char *dir = xasprintf("%s/cgperf-selftest-XXXXXX", parent);

	worker->dir = mkdtemp(dir);
	if (worker->dir && !stat(dir, &info))
		worker->cgroup = info.st_ino;
	else
		pr_err("cannot make a cgroup in %s: %s; run as root, or in a delegated cgroup",
		       parent, strerror(errno));
	if (!worker->dir)
		free(dir);
	free(parent);
	return worker->cgroup ? 0 : -1;
}

static int join_cgroup(const struct worker *worker)
{
	char *procs = xasprintf("%s/cgroup.procs", worker->dir);
	int fd = open(procs, O_WRONLY | O_CLOEXEC), ret = 0;

	if (fd < 0 || dprintf(fd, "%d", worker->pid) < 0)
		ret = pr_err("cannot move a process to %s: %s", worker->dir, strerror(errno));
	if (fd >= 0)
		close(fd);
	free(procs);
	return ret;
}

int worker_start(struct worker *worker, u32 cpu)
{
	int ends[2];

	if (make_cgroup(worker))
		return -1;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends))
		return pr_err("cannot make a socket: %s", strerror(errno));

	pid_t pid = fork();

	if (!pid) {
		close(ends[0]);
		obey(ends[1]);
	}
	if (pid < 0) {
		pr_err("cannot start a process: %s", strerror(errno));
		close(ends[0]);
	}
	close(ends[1]);
	if (pid < 0)
		return -1;
	worker->pid = pid;
	worker->channel = ends[0];
	/* In this order, since joining a cpuset can reset the affinity. */
	return join_cgroup(worker) ?: keep_to_cpu(pid, cpu);
}

int worker_stop(struct worker *worker)
{
	int ret = 0;

	if (worker->pid) {
		kill(worker->pid, SIGKILL);
		waitpid(worker->pid, NULL, 0);
		close(worker->channel);
	}
	/* A dead task may stay in its cgroup until its last switch. */
	for (int tries = 100; worker->dir && !ret && rmdir(worker->dir); usleep(10000))
		if (errno != EBUSY || !tries--)
			ret = pr_err("cannot remove %s: %s", worker->dir, strerror(errno));
	free(worker->dir);
	return ret;
}

int worker_run(const struct worker *worker, enum work work, u64 amount, int signals)
{
	struct pollfd fds[] = { { signals, POLLIN, 0 }, { worker->channel, POLLIN, 0 } };
	struct order order = { work, amount };
	char done;

	if (write(worker->channel, &order, sizeof(order)) > 0 &&
	    poll(fds, ARRAY_SIZE(fds), -1) > 0 && fds[0].revents)
		return pr_err("interrupted");
	if (read(worker->channel, &done, 1) != 1)
		return pr_err("the process in %s has died", worker->dir);
	return 0;
}
