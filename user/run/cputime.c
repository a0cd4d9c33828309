// SPDX-License-Identifier: GPL-2.0
/* user_time and system_time, which the kernel keeps in ticks for each CPU. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "run/internal.h"

static bool is_wanted(const struct run *run)
{
	for (size_t i = 0; i < run->events->nr; i++)
		if (run->events->events[i].tool > EVENT_TOOL_DURATION)
			return true;
	return false;
}

/* A line is "cpuN USER NICE SYSTEM ...". The one without a number is the sum. */
static void add_line(const struct run *run, char *line, struct cpu_time *time)
{
	u64 tick = NSEC_PER_SEC / sysconf(_SC_CLK_TCK), cpu = 0, ticks[3] = {};
	const char *number = strsep(&line, " ") + strlen("cpu");

	if (run->cpus->count ? !parse_u64(number, 10, &cpu) || !cpu_list_has(run->cpus, cpu) :
			       *number)
		return;
	for (size_t i = 0; line && i < ARRAY_SIZE(ticks); i++)
		ticks[i] = strtoull(line, &line, 10);
	time->user += (ticks[0] + ticks[1]) * tick;
	time->system += ticks[2] * tick;
}

int cpu_time_read(const struct run *run, struct cpu_time *time)
{
	if (!is_wanted(run))
		return 0;

	FILE *file = fopen("/proc/stat", "re");
	char line[512];

	if (!file)
		return pr_err("cannot read /proc/stat: %s", strerror(errno));
	*time = (struct cpu_time){};
	while (fgets(line, sizeof(line), file) && !strncmp(line, "cpu", 3))
		add_line(run, line, time);
	fclose(file);
	return 0;
}

u64 run_tool_time(const struct run *run, enum event_tool tool, enum span span)
{
	if (tool == EVENT_TOOL_DURATION)
		return run_elapsed(run, span);

	const struct cpu_time *from = &run->cpu_time_from[span], *to = &run->cpu_time;
	s64 time = tool == EVENT_TOOL_USER_TIME ? to->user - from->user : to->system - from->system;

	/* An offline CPU has no line. */
	return time > 0 ? time : 0;
}
