// SPDX-License-Identifier: GPL-2.0
/* Sets a run up, and takes it down. */
#include <errno.h>
#include <sched.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cgroup/mount.h"
#include "event/remark.h"
#include "event/sysfs.h"
#include "run/remarks.h"
#include "run/run.h"
#include "run/shortage.h"

struct run *run_new(const struct event_list *events, const struct cpu_list *cpus, enum split split)
{
	struct run *run = xcalloc(1, sizeof(*run));

	run->events = events;
	run->cpus = cpus;
	run->split = split;
	run->turn_factor = 1;
	run->topology.split = split;
	run->counters = xcalloc(events->nr, sizeof(*run->counters));
	return run;
}

/* A node begins with its id, so either may be a node or a bare id. */
static int compare_ids(const void *a, const void *b)
{
	return COMPARE(*(const u64 *)a, *(const u64 *)b);
}

struct node *run_find(const struct run *run, u64 id)
{
	struct node **found = tfind(&id, &run->node_tree, compare_ids);

	return found ? *found : NULL;
}

void run_index_node(struct run *run, struct node *node)
{
	struct node **first = xcheck(tsearch(node, &run->node_tree, compare_ids));

	if (*first != node) {
		node->same_cgroup = (*first)->same_cgroup;
		(*first)->same_cgroup = node;
	}
}

void run_free_node(struct run *run, struct node *node)
{
	if (node->kind == NODE_CGROUP)
		tdelete(node, &run->node_tree, compare_ids);
	node_free(node);
}

static void list_subtree(struct run *run, struct node *node)
{
	*APPEND(run->nodes, run->nr_listed) = node;
	node_sort(node);
	for (size_t i = 0; i < node->nr_children; i++)
		list_subtree(run, node->children[i]);
}

void run_list_nodes(struct run *run)
{
	run->nr_listed = 0;
	for (size_t i = 0; i < run->nr_targets; i++)
		list_subtree(run, run->targets[i]->root);
	run->nr_nodes = run->nr_listed;
	if (run->outside)
		list_subtree(run, run->outside->root);
}

void run_free(struct run *run)
{
	if (!run)
		return;
	if (run->namer)
		namer_finish(run->namer);
	client_close(run->client);
	run_list_nodes(run);
	for (size_t i = 0; i < run->nr_listed; i++)
		run_free_node(run, run->nodes[i]);
	for (size_t i = 0; i < run->nr_targets; i++)
		free(run->targets[i]);
	for (size_t i = 0; i < run->nr_layouts; i++)
		layout_free(run->layouts[i]);
	for (size_t i = 0; i < run->nr_pods; i++)
		pod_set_free(&run->pods[i]);
	free(run->pods);
	tdestroy(run->thread_tree, thread_free);
	topology_free(&run->topology);
	free(run->threads);
	free(run->attached);
	free(run->layouts);
	free(run->nodes);
	free(run->targets);
	free(run->outside);
	free(run->counters);
	free(run);
}

static struct layout *layout_get(struct run *run, const bool *chosen)
{
	size_t size = run->events->nr * sizeof(*chosen);

	for (size_t i = 0; i < run->nr_layouts; i++) {
		const bool *known = run->layouts[i]->chosen;

		if (known && chosen ? !memcmp(known, chosen, size) : known == chosen)
			return run->layouts[i];
	}

	struct layout *layout = xcalloc(1, sizeof(*layout));

	layout->chosen = chosen ? memcpy(xmalloc(size), chosen, size) : NULL;
	*APPEND(run->layouts, run->nr_layouts) = layout;
	return layout;
}

static struct target *target_new(struct run *run, const struct target_spec *spec)
{
	struct target *target = xcalloc(1, sizeof(*target));

	*target = (struct target){ .layout = layout_get(run, spec->chosen), .tree = spec->tree };
	target->root = node_new(target, NULL, spec->id, text_safe(spec->path));
	if (spec->tree && strcmp(target->root->path, spec->path))
		target->root->raw_path = xstrdup(spec->path);
	run_index_node(run, target->root);
	return target;
}

void run_add_target(struct run *run, const struct target_spec *spec)
{
	if (!spec->tree || !run_find(run, spec->id))
		*APPEND(run->targets, run->nr_targets) = target_new(run, spec);
}

void run_explain_waits(struct run *run, u64 root_id, const char *root_path)
{
	run->explains_waits = true;
	if (run_find(run, root_id))
		return;

	/* A target needs a group, and the wait adds nothing to a switch. */
	bool *chosen = xcalloc(run->events->nr, sizeof(*chosen));

	chosen[run->events->nr - 1] = true;
	run->outside = target_new(run, &(struct target_spec){ root_id, root_path, true, chosen });
	free(chosen);
}

void run_limit_overhead(struct run *run, u32 max_overhead)
{
	run->max_overhead = max_overhead < CGPERF_WHOLE_CPU ? max_overhead : 0;
}

/* An interval keeps 250 turns. Beyond 20 ms there is little left to save. */
void run_expect_reads(struct run *run, u64 interval_ns)
{
	run->turn_factor = MIN(MAX(interval_ns / NSEC_PER_SEC, 1), 5);
}

void run_favour_first(struct run *run)
{
	run->favours_first = true;
}

void run_set_real_path(struct run *run, u64 id, const char *path)
{
	for (struct node *node = run_find(run, id); node; node = node->same_cgroup) {
		free(node->real_path);
		node->real_path = text_safe(path);
	}
}

void run_use_names(struct run *run, struct namer *namer)
{
	run->namer = namer;
}

void run_choose_pods(struct run *run, struct pod_set *pods)
{
	*APPEND(run->pods, run->nr_pods) = *pods;
	*pods = (struct pod_set){};
}

/* A cgroup has one node, and the outer tree's snapshots will make it. */
static void drop_inner_trees(struct run *run)
{
	size_t kept = 0;
	bool *inner = xcalloc(run->nr_targets, sizeof(*inner));

	for (size_t i = 0; i < run->nr_targets && run->targets[i]->tree; i++)
		for (size_t j = 0; j < run->nr_targets && !inner[i]; j++)
			inner[i] = cgroup_path_is_below(run->targets[i]->root->path,
							run->targets[j]->root->path);
	for (size_t i = 0; i < run->nr_targets; i++) {
		struct target *target = run->targets[i];

		if (!inner[i]) {
			run->targets[kept++] = target;
			continue;
		}
		run_free_node(run, target->root);
		free(target);
	}
	run->nr_targets = kept;
	free(inner);
}

static int add_events(struct run *run)
{
	for (size_t i = 0; i < run->events->nr; i++)
		if (!run->events->events[i].tool &&
		    counter_add(&run->counters[i], run->client, &run->events->events[i]))
			return -1;
	return 0;
}

static u32 breakdown(const struct run *run, const struct target *target)
{
	u32 bits = target->tree ? CGPERF_BREAKDOWN_CGROUP : 0;

	if (target == run->outside)
		return bits;
	if (run->explains_waits)
		bits |= CGPERF_BREAKDOWN_WAITS;
	if (run->split == SPLIT_THREAD)
		return bits | CGPERF_BREAKDOWN_THREAD;
	return run->split == SPLIT_NONE ? bits : bits | CGPERF_BREAKDOWN_CPU;
}

/* The targets share a layout. A target whose cgroup has just been removed starts as gone. */
static int attach(struct run *run, struct target **targets, size_t count)
{
	struct client_attach request = {
		.groups = targets[0]->layout->groups,
		.nr_groups = targets[0]->layout->nr_groups,
		.breakdown = breakdown(run, targets[0]),
	};

	if (!request.nr_groups)
		return 0;

	u64 *ids = xcalloc(count, sizeof(*ids));
	u32 first = 0;

	for (size_t i = 0; i < count; i++)
		ids[i] = targets[i]->root->id;

	int ret = client_attach(run->client, &request, ids, count, &first);

	free(ids);
	if (ret == CLIENT_NO_CGROUP && count > 1)
		return attach(run, targets, count / 2) ?:
		       attach(run, targets + count / 2, count - count / 2);
	if (ret == CLIENT_NO_CGROUP) {
		pr_warn("cgroup '%s' has been removed, or is outside this cgroup namespace",
			targets[0]->root->path);
		targets[0]->root->gone = true;
		run->has_gone = true;
		return 0;
	}
	for (size_t i = 0; !ret && i < count; i++)
		*APPEND(run->attached, run->nr_attached) = targets[i];
	return ret;
}

static int attach_all(struct run *run)
{
	bool wanted = false;

	for (size_t first = 0, end = 0; first < run->nr_targets; first = end) {
		const struct layout *layout = run->targets[first]->layout;

		while (end < run->nr_targets && end - first < CLIENT_MAX_CGROUPS &&
		       run->targets[end]->layout == layout)
			end++;
		if (attach(run, &run->targets[first], end - first))
			return -1;
		wanted |= layout->nr_groups;
	}
	if (wanted && !run->nr_attached)
		return pr_err("no cgroup is left to count");
	return run->outside ? attach(run, &run->outside, 1) : 0;
}

int run_attach(struct run *run)
{
	run->client = client_connect();
	if (!run->client || client_open(run->client, run->cpus, run->max_overhead, run->turn_factor) ||
	    add_events(run) || topology_load(&run->topology, run->cpus))
		return -1;
	if (run->explains_waits && !run->counters[run->events->nr - 1].supported)
		run->explains_waits = false;
	drop_inner_trees(run);
	for (size_t i = 0; i < run->nr_layouts; i++) {
		run->layouts[i]->favours_first = run->favours_first;
		layout_build(run->layouts[i], run->events, run->counters,
			     run->cpus->count ? (int)run->cpus->cpus[0] : sched_getcpu());
	}
	remark_on_events(run->events, run->counters, run->layouts, run->nr_layouts, run->cpus);
	return attach_all(run);
}

static bool wants_cpu_time(const struct run *run)
{
	for (size_t i = 0; i < run->events->nr; i++)
		if (run->events->events[i].tool > EVENT_TOOL_DURATION)
			return true;
	return false;
}

/* A line is "cpuN USER NICE SYSTEM ...". The line without a number is the sum. */
static void add_stat_line(const struct run *run, char *line, struct cpu_time *time)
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

/* The kernel keeps user_time and system_time in ticks, for each CPU. */
int run_read_cpu_time(const struct run *run, struct cpu_time *time)
{
	if (!wants_cpu_time(run))
		return 0;

	FILE *file = fopen("/proc/stat", "re");
	char line[512];

	if (!file)
		return pr_err("cannot read /proc/stat: %s", strerror(errno));
	*time = (struct cpu_time){};
	while (fgets(line, sizeof(line), file) && !strncmp(line, "cpu", 3))
		add_stat_line(run, line, time);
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

int run_start(struct run *run)
{
	if ((!run->client && run_attach(run)) ||
	    run_read_cpu_time(run, &run->cpu_time_from[SPAN_TOTAL]))
		return -1;
	run->cpu_time_from[SPAN_INTERVAL] = run->cpu_time_from[SPAN_TOTAL];
	return client_start(run->client);
}

u64 run_elapsed(const struct run *run, enum span span)
{
	return run->header.elapsed - (span == SPAN_INTERVAL ? run->marked : 0);
}

bool run_targets_gone(const struct run *run)
{
	for (size_t i = 0; i < run->nr_targets; i++)
		if (!run->targets[i]->root->gone)
			return false;
	return true;
}

static void warn_once(u64 times, u64 *warned, const char *what, const char *parameter)
{
	if (times && !*warned)
		pr_warn("%s, so some counts are under [overflow]; totals stay exact. Read more often, or raise /sys/module/cgperf/parameters/%s",
			what, parameter);
	*warned = times;
}

void run_warn(struct run *run)
{
	if (run->namer)
		namer_warn(run->namer);
	remarks_print();
	warn_once(run->header.slots_full, &run->warned.slots_full,
		  "a CPU's slots were full", "slot_kb");
	warn_once(run->header.names_full, &run->warned.names_full,
		  "there were too many cgroups to name", "max_cgroups");
	warn_once(run->header.memory_full, &run->warned.memory_full,
		  "the session's memory was full", "session_mb");
}

struct cpu_survey {
	const struct cpu_list *cpus;
	struct shortage shortage;
};

static int survey_cpu(void *ctx, const struct reply *reply)
{
	struct cpu_survey *survey = ctx;

	if (reply->type == CGPERF_A_CPU &&
	    (!survey->cpus->count || cpu_list_has(survey->cpus, reply->cpu.id)))
		shortage_add_cpu(&survey->shortage, &reply->cpu);
	return 0;
}

/* Frees @reason, and returns whether there was one. */
static bool warn_of_any(char *reason)
{
	bool any = reason;

	if (any)
		pr_warn("this run %s", reason);
	free(reason);
	return any;
}

void run_explain_shortage(const struct run *run)
{
	struct cpu_survey survey = { run->cpus, { .watchdog = watchdog_holds_counter() } };

	if (client_dump(run->client, CGPERF_CMD_GET_CPUS, survey_cpu, &survey))
		return;

	bool rests = warn_of_any(shortage_resting(&survey.shortage, run->max_overhead));

	warn_of_any(shortage_sharing(&survey.shortage));
	if (!rests && survey.shortage.crowded && survey.shortage.watchdog)
		pr_warn(WATCHDOG_ADVICE);
}
