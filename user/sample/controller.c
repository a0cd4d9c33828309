// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "process/proc.h"
#include "sample/cgroups.h"
#include "sample/controller.h"
#include "util/parse.h"

/* /proc/self/cgroup lists the v1 hierarchies, as "ID:CONTROLLER,...:PATH", mounted here or not. */
static void find_on_v1(void *data, char *line)
{
	bool *on_v1 = data;

	strsep(&line, ":");
	for (char *controllers = strsep(&line, ":"); controllers;)
		*on_v1 |= !strcmp(strsep(&controllers, ","), "perf_event");
}

/* The kernel opens an event for a cgroup only if the controller covers it. */
static int find_covered(void *mount, u64 id, u64 parent, const char *path)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.size = sizeof(attr),
		.disabled = 1,
	};

	if (id == CGROUP_ROOT_ID)
		return 0;

	int dir = openat(((struct cgroup_mount *)mount)->fd, parent ? path : ".",
			 O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (dir < 0)
		return 0;

	int event = syscall(SYS_perf_event_open, &attr, dir, sched_getcpu(), -1,
			    PERF_FLAG_PID_CGROUP | PERF_FLAG_FD_CLOEXEC);

	close(dir);
	if (event < 0)
		return 0;
	close(event);
	return 1;
}

static bool covers_the_tree(const struct cgroup_mount *mount)
{
	char *enabled = read_line("%s/cgroup.subtree_control", mount->dirs[0]);
	bool any = enabled && *enabled;

	free(enabled);
	return any || cgroup_walk(mount, "/", find_covered, (void *)mount) > 0;
}

/* The last in the kernel's list, such as "misc", is the least likely to be missed. */
static bool toggle_a_controller(const struct cgroup_mount *mount)
{
	char *all = read_line("%s/cgroup.controllers", mount->dirs[0]);
	int fd = openat(mount->fd, "cgroup.subtree_control", O_WRONLY | O_CLOEXEC);
	bool done = false;

	if (all && *all && fd >= 0) {
		const char *space = strrchr(all, ' ');
		const char *name = space ? space + 1 : all;

		done = dprintf(fd, "+%s", name) > 0;
		if (done && dprintf(fd, "-%s", name) < 0)
			pr_warn("the %s controller stays enabled at the root: %s", name,
				strerror(errno));
	}
	if (fd >= 0)
		close(fd);
	free(all);
	return done;
}

int controller_prepare(const struct cgroup_mount *mount)
{
	bool on_v1 = false;

	proc_read_lines(AT_FDCWD, "/proc/self/cgroup", find_on_v1, &on_v1);
	if (on_v1)
		return pr_err("the perf_event controller is on cgroup v1, so samples would not name their v2 cgroups; unmount it, or boot with cgroup_no_v1=perf_event");
	/* perf_event reaches below the root only once the root's controllers have changed since boot. */
	if (covers_the_tree(mount) || toggle_a_controller(mount))
		return 0;
	return pr_err("samples would all name the root cgroup, since no controller has been enabled there; as root on the host, run 'echo +pids >/sys/fs/cgroup/cgroup.subtree_control'");
}
