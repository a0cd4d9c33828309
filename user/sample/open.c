// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/syscall.h>

#include "sample/open.h"
#include "util/parse.h"
#include "util/rights.h"

int open_event(struct perf_event_attr *attr, int cpu)
{
	attr->size = sizeof(*attr);
	return syscall(SYS_perf_event_open, attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static bool opens(struct perf_event_attr attr, int cpu)
{
	int fd = open_event(&attr, cpu);

	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

/* On a hybrid machine, only some CPUs may have it. */
static bool cycles_open(u64 branch_filter)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.disabled = 1,
		.sample_period = 1000000,
		.sample_type = branch_filter ? PERF_SAMPLE_BRANCH_STACK : 0,
		.branch_sample_type = branch_filter,
	};
	struct cpu_list online = {};
	bool found = false;

	system_cpus("online", &online);
	for (size_t i = 0; !found && i < online.count; i++)
		found = opens(attr, online.cpus[i]);
	free(online.cpus);
	return found;
}

bool can_sample_cycles(void)
{
	return cycles_open(0);
}

bool is_clock(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE &&
	       (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

/* Returns NULL if branches are not the trouble. */
static const char *branch_hint(struct perf_event_attr attr, int cpu)
{
	if (!cycles_open(PERF_SAMPLE_BRANCH_ANY))
		return "this machine has no branch records, such as Intel's LBR; most virtual machines hide them";
	attr.sample_type &= ~PERF_SAMPLE_BRANCH_STACK;
	attr.branch_sample_type = 0;
	if (opens(attr, cpu))
		return "this machine's branch records do not work with that event or filter; try '-e cycles -b'";
	return NULL;
}

static const char *error_hint(int error)
{
	switch (error) {
	case EACCES:
	case EPERM:
		return rights_explain(error);
	case ENOENT:
		return "this machine does not have the event";
	case EOPNOTSUPP:
		return "its PMU cannot sample it, or not with these modifiers";
	case EINVAL:
		return "the kernel refuses the event or its period, or lacks CONFIG_CGROUP_PERF";
	case EMFILE:
		return "it takes a descriptor for each CPU; raise 'ulimit -n'";
	default:
		return strerror(error);
	}
}

int explain_refusal(const struct perf_event_attr *attr, const char *label, int cpu, int error)
{
	const char *hint = NULL;

	if (attr->branch_sample_type && (error == ENOENT || error == EOPNOTSUPP || error == EINVAL))
		hint = branch_hint(*attr, cpu);
	return pr_err("cannot sample %s on CPU %d: %s", label, cpu, hint ?: error_hint(error));
}
