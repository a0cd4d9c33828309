// SPDX-License-Identifier: GPL-2.0
/* cgperf status: the PMUs, how each CPU uses its counters, and how each group fares. */
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "cmd/commands.h"
#include "event/names.h"
#include "event/sysfs.h"
#include "netlink/client.h"
#include "run/shortage.h"
#include "util/options.h"
#include "util/parse.h"

/* A switch takes a few moments to put counters on, so even a group that fits loses some. */
#define FULL_COVERAGE	0.995
/* A reason stands under its group's cgroup. */
#define REASON		"            ^ "
/* CPUs share a line only if their overheads differ by less than this. */
#define ALIKE_OVERHEAD	(CGPERF_WHOLE_CPU / 1000)

struct status {
	struct reply_cpu alike;		/* a run of CPUs: the first, with the highest costs */
	u32 nr_alike, least_overhead;
	u32 nr_cpus, nr_trapping;
	u64 overhead;			/* the sum over the CPUs */
	struct shortage shortage;
	u64 session;
};

/* Drivers take this event number, and none has a fixed counter for it. */
#define ORDINARY_EVENT	0xc4
/* A PMU that takes this many at once has no limit. */
#define MAX_COUNTERS	65

/*
 * No file tells the number of counters, but a driver refuses a group that could
 * never fit. Returns 0 if that does not tell.
 */
static size_t count_counters(const struct pmu *pmu, int cpu)
{
	struct event events[MAX_COUNTERS];

	if (!sysfs_exists(SYSFS_PMUS "/%s/format/event", pmu->name))
		return 0;
	for (size_t i = 0; i < MAX_COUNTERS; i++)
		events[i] = (struct event){ .type = pmu->type, .config = ORDINARY_EVENT };

	size_t count = event_try_group(events, MAX_COUNTERS, cpu);

	return count < MAX_COUNTERS ? count : 0;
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

static void print_pmus(void)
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

static void print_parameters(void)
{
	glob_t files = sysfs_glob("module/cgperf/parameters/*");
	char *version = module_version();

	fputs("\nModule:", stdout);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		char *value = read_line("%s", files.gl_pathv[i]);

		if (value)
			printf(" %s=%s", basename(files.gl_pathv[i]), value);
		free(value);
	}
	printf("\nModule version: %s\n", version);
	free(version);
	globfree(&files);
}

static void print_cost(u32 ns)
{
	if (ns)
		printf(" %6uns", ns);
	else
		printf(" %8s", "-");
}

static void print_alike(const struct status *status)
{
	static const char *const ways[] = {
		[CGPERF_WAY_FIXED] = "fixed",
		[CGPERF_WAY_TIMER] = "timer",
		[CGPERF_WAY_SWITCH] = "switch",
	};
	const struct reply_cpu *cpu = &status->alike;
	char range[24], budget[16] = "-";

	snprintf(range, sizeof(range), status->nr_alike > 1 ? "%u-%u" : "%u", cpu->id,
		 cpu->id + status->nr_alike - 1);
	if (cpu->budget != REPLY_ABSENT)
		snprintf(budget, sizeof(budget), "%u", cpu->budget);
	printf("%-10s %-7s %6u %4u %5u %7s %5u %7u", range,
	       cpu->way < ARRAY_SIZE(ways) ? ways[cpu->way] : "unknown", cpu->wanted, cpu->on,
	       cpu->room, budget, cpu->fast, cpu->others);
	print_cost(cpu->read_ns);
	print_cost(cpu->repoint_ns);
	printf(" %8.3f%%\n", 100.0 * cpu->overhead / CGPERF_WHOLE_CPU);
}

static bool continues_run(const struct status *status, const struct reply_cpu *cpu)
{
	const struct reply_cpu *first = &status->alike;

	return cpu->id == first->id + status->nr_alike && cpu->way == first->way &&
	       cpu->wanted == first->wanted && cpu->on == first->on && cpu->room == first->room &&
	       cpu->budget == first->budget && cpu->fast == first->fast &&
	       cpu->others == first->others && cpu->traps == first->traps &&
	       cpu->overhead < status->least_overhead + ALIKE_OVERHEAD &&
	       first->overhead < cpu->overhead + ALIKE_OVERHEAD;
}

static int take_cpu(void *ctx, const struct reply *reply)
{
	const struct reply_cpu *cpu = &reply->cpu;
	struct status *status = ctx;

	if (reply->type != CGPERF_A_CPU)
		return 0;
	shortage_add_cpu(&status->shortage, cpu);
	status->nr_cpus++;
	status->nr_trapping += cpu->traps;
	status->overhead += cpu->overhead;

	if (status->nr_alike && continues_run(status, cpu)) {
		status->nr_alike++;
		status->least_overhead = MIN(status->least_overhead, cpu->overhead);
		status->alike.overhead = MAX(status->alike.overhead, cpu->overhead);
		status->alike.read_ns = MAX(status->alike.read_ns, cpu->read_ns);
		status->alike.repoint_ns = MAX(status->alike.repoint_ns, cpu->repoint_ns);
		return 0;
	}
	if (status->nr_alike)
		print_alike(status);
	else
		printf("\n%-10s %-7s %6s %4s %5s %7s %5s %7s %8s %8s %9s\n", "CPUS", "WAY",
		       "WANTED", "ON", "ROOM", "BUDGET", "FAST", "OTHERS", "READ", "REPOINT",
		       "OVERHEAD");
	status->alike = *cpu;
	status->nr_alike = 1;
	status->least_overhead = cpu->overhead;
	return 0;
}

static void finish_cpus(const struct status *status)
{
	print_alike(status);
	printf("Counting has taken %.3f%% of these CPUs.\n",
	       100.0 * status->overhead / status->nr_cpus / CGPERF_WHOLE_CPU);
	if (status->nr_trapping)
		printf("Reads trap on %u of them, as in a virtual machine, so --max-overhead applies.\n",
		       status->nr_trapping);
}

static void print_session(const struct reply_attached *group)
{
	char *command = group->pid ? read_line("/proc/%u/comm", group->pid) : NULL;
	char *safe = text_safe(command ?: "?");

	if (group->pid)
		printf("\nSession %llu, pid %u (%s)\n", group->session, group->pid, safe);
	else
		printf("\nSession %llu, of a process that cannot be seen from here\n",
		       group->session);
	printf("  %8s  %-24s %-18s %s\n", "COVERAGE", "CGROUP", "SPLIT BY", "EVENTS");
	free(safe);
	free(command);
}

static void print_events(const struct reply_attached *group)
{
	bool braces = group->nr_events > 1 || group->pinned;
	char name[2 * EVENT_MAX_NAME];

	for (size_t i = 0; i < group->nr_events; i++) {
		const struct reply_event *reply = &group->events[i];
		const struct event event = {
			.type = reply->type,
			.config = reply->config,
			.config1 = reply->config1,
			.config2 = reply->config2,
			.exclude = reply->exclude,
		};

		event_describe(&event, name, sizeof(name));
		printf("%s%s", i ? "," : braces ? "{" : "", name);
	}
	puts(group->pinned ? "}:D" : braces ? "}" : "");
}

/* Frees @reason, and returns whether there was one. */
static bool print_any(char *reason)
{
	bool any = reason;

	if (any)
		printf(REASON "%s\n", reason);
	free(reason);
	return any;
}

static void print_crowding(const struct shortage *shortage, const struct reply_attached *group,
			   bool explained)
{
	if (group->hardware > shortage->room)
		printf(REASON "needs %u counter%s at once: the PMU has too few, or other users hold them\n",
		       group->hardware, group->hardware == 1 ? "" : "s");
	else if (group->pinned)
		puts(REASON "older pinned groups or other users hold its counters; it is tried again");
	else if (!group->running)
		puts(REASON "has had no turn: pinned groups or other users hold its counters");
	else if (!explained || shortage->wanted > shortage->room)
		printf(REASON "takes turns: %u events share %u counter%s\n", shortage->wanted,
		       shortage->room, shortage->room == 1 ? "" : "s");
	if (!group->running && shortage->watchdog)
		printf("  %8s    %s\n", "", WATCHDOG_ADVICE);
}

/* Why a group whose cgroup ran did not count all that time. There may be several reasons. */
static void print_shortage(const struct shortage *shortage, const struct reply_attached *group)
{
	bool explained = false;

	if (shortage->budget && group->hardware > shortage->budget) {
		printf(REASON "needs %u counters at once, and max_counters allows %u\n",
		       group->hardware, shortage->budget);
		return;
	}
	if (group->hardware) {
		bool rests = print_any(shortage_resting(shortage, group->max_overhead));

		explained = print_any(shortage_sharing(shortage)) || rests;
		/* A group that fits may have had all its turns during rests. */
		if (rests && !group->running && group->hardware <= shortage->room)
			return;
	}
	if (shortage->crowded)
		print_crowding(shortage, group, explained);
	else if (!explained)
		puts(REASON "was short of counters earlier, or ran on CPUs that lack its events");
}

static void print_reason(const struct status *status, const struct reply_attached *group)
{
	const char *plain = !group->started ? "its session has not started" :
			    group->gone ? "its cgroup was removed" :
			    !group->enabled ? "idle: its cgroup has not run" : NULL;

	if (!plain && group->running >= FULL_COVERAGE * group->enabled)
		return;
	if (plain)
		printf(REASON "%s\n", plain);
	else
		print_shortage(&status->shortage, group);
}

static int take_group(void *ctx, const struct reply *reply)
{
	static const char *const splits[] = {
		"-", "cgroup", "cpu", "cgroup,cpu",
		"thread", "cgroup,thread", "cpu,thread", "cgroup,cpu,thread",
	};
	const struct reply_attached *group = &reply->attached;
	struct status *status = ctx;
	char coverage[32] = "-", split[32];

	if (reply->type != CGPERF_A_ATTACHED)
		return 0;
	if (group->session != status->session)
		print_session(group);
	status->session = group->session;

	/* Other commands print paths without the leading slash. */
	const char *path = group->path ?: "[system]";
	char *safe = text_safe(path + (path[0] == '/' && path[1]));

	if (group->enabled)
		snprintf(coverage, sizeof(coverage), "%.2f%%",
			 100.0 * group->running / group->enabled);
	snprintf(split, sizeof(split), "%s%s", splits[group->breakdown % ARRAY_SIZE(splits)],
		 group->breakdown & CGPERF_BREAKDOWN_WAITS ? ",waits" : "");
	printf("  %8s  %-24s %-18s ", coverage, safe, split);
	print_events(group);
	print_reason(status, group);
	free(safe);
	return 0;
}

static int print_module(struct client *client)
{
	struct status status = { .shortage.watchdog = watchdog_holds_counter() };

	print_parameters();
	fflush(stdout);
	if (client_dump(client, CGPERF_CMD_GET_CPUS, take_cpu, &status))
		return -1;
	if (status.nr_alike)
		finish_cpus(&status);
	if (client_dump(client, CGPERF_CMD_GET_GROUPS, take_group, &status))
		return -1;
	if (!status.session)
		puts("\nNo group is attached.");
	return 0;
}

static const struct syntax syntax = {
	.usage = "Usage: cgperf status\n"
		 "Show the PMUs, how their counters are used, and the groups of every session.\n",
};

int cmd_status(int argc, char **argv)
{
	int ret = options_parse(&syntax, NULL, argc, argv);

	if (ret)
		return EXIT_PARSED(ret);
	if (optind < argc) {
		pr_err("status takes no argument, but got '%s'", argv[optind]);
		return EXIT_USAGE;
	}
	signal(SIGPIPE, SIG_DFL);
	print_pmus();
	fflush(stdout);

	struct client *client = client_connect();
	int err = client ? print_module(client) : -1;

	client_close(client);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}
