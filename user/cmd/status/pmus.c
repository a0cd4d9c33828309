// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "cmd/status/pmus.h"
#include "event/sysfs.h"
#include "util/parse.h"

/* Drivers take this event number, and none has a fixed counter for it. */
#define ORDINARY_EVENT	0xc4
/* A PMU that takes this many at once has no limit. */
#define MAX_COUNTERS	65

/*
 * No file tells the number of counters, but a driver refuses a group that could
 * never fit. The group is never enabled. Returns 0 if that does not tell.
 */
static size_t count_counters(const struct pmu *pmu, int cpu)
{
	int fds[MAX_COUNTERS];
	size_t count = 0;

	if (!sysfs_exists(SYSFS_PMUS "/%s/format/event", pmu->name))
		return 0;
	for (; count < ARRAY_SIZE(fds); count++) {
		/* Arm's driver leaves a disabled leader out of the sum, unless an exec enables it. */
		struct perf_event_attr attr = {
			.type = pmu->type,
			.size = sizeof(attr),
			.config = ORDINARY_EVENT,
			.disabled = !count,
			.enable_on_exec = !count,
		};

		fds[count] = syscall(SYS_perf_event_open, &attr, -1, cpu, count ? fds[0] : -1,
				     PERF_FLAG_FD_CLOEXEC);
		if (fds[count] < 0)
			break;
	}
	for (size_t i = count; i--;)
		close(fds[i]);
	return count < ARRAY_SIZE(fds) ? count : 0;
}

/* This CPU if it will do, so as not to disturb another. */
static int cpu_among(const char *text)
{
	struct cpu_list cpus = {};
	int cpu = sched_getcpu();

	if (text && parse_cpu_list(text, &cpus) && cpus.count && !cpu_list_has(&cpus, cpu))
		cpu = cpus.cpus[0];
	free(cpus.cpus);
	return cpu;
}

void pmus_print(void)
{
	size_t count, uncore = 0;

	printf("%-20s %5s %8s  %s\n", "PMU", "TYPE", "COUNTERS", "CPUS");
	for (const struct pmu *pmu = pmu_all(&count); count--; pmu++) {
		uncore += pmu->uncore;
		if (pmu->uncore)
			continue;

		char *cpus = sysfs_read(SYSFS_PMUS "/%s/cpus", pmu->name), number[24] = "-";
		size_t counters = count_counters(pmu, cpu_among(cpus));

		if (counters)
			snprintf(number, sizeof(number), "%zu", counters);
		printf("%-20s %5u %8s  %s\n", pmu->name, pmu->type, number, cpus ?: "all");
		free(cpus);
	}
	if (uncore)
		printf("Uncore PMUs, which cannot count by cgroup: %zu\n", uncore);
	if (!pmu_count_cores())
		puts("The CPUs have no PMU, so cycles, instructions and the like cannot be counted.");
}
