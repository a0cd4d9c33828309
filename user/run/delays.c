// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>

#include "run/delays.h"

int delays_start(struct run **run, const struct cgroup_mount *mount, const struct cpu_list *cpus,
		 struct namer *namer, bool needed)
{
	static struct event wait = { .label = "runqueue-wait", .type = CGPERF_TYPE_RUNQUEUE_WAIT };
	static const struct event_list events = { &wait, 1 };
	static const struct cpu_list every_cpu;
	char *path = NULL;
	u64 id = 0;

	*run = NULL;
	if (cgroup_resolve(mount, "/", &id, &path))
		return -1;

	struct run *made = run_new(&events, cpus ?: &every_cpu, SPLIT_NONE);

	made->explains_waits = true;
	run_use_names(made, namer);
	run_add_target(made, &(struct target_spec){ .id = id, .path = path, .tree = true });
	free(path);

	int ret = run_attach(made);

	if (!ret && made->counters->supported)
		ret = run_start(made);
	else if (!ret && needed)
		ret = pr_err("waits for a CPU cannot be counted: the module is older than this tool, or the kernel lacks CONFIG_SCHED_INFO or CONFIG_SMP");
	if (!ret && made->counters->supported)
		*run = made;
	else
		run_free(made);
	return ret;
}

const struct node *delays_node(const struct run *run, u64 cgroup_id)
{
	return run_find(run, cgroup_id);
}

u64 delays_total(const struct node *node, enum scope scope)
{
	return node_read(node, &node->whole, 0, (struct view){ scope, SPAN_INTERVAL }).count;
}

static void add_blame(struct delays *delays, const struct node *node, const char *behind, u64 time)
{
	if (time)
		delays->blames[delays->nr_blames++] = (struct blame){ node, behind, time };
}

static int compare_blames(const void *left, const void *right)
{
	const struct blame *a = left, *b = right;

	return COMPARE(b->time, a->time) ?: strcmp(a->behind, b->behind);
}

void delays_get(struct delays *delays, const struct run *run, const struct node *node,
		enum scope scope, size_t max_neighbours)
{
	static const struct waits none;
	const struct waits *waits = node->waits[scope] ?: &none;
	u64 explained = 0;

	delays->node = node;
	delays->waits = waits;
	delays->nr_blames = 0;
	for (size_t i = 0; i < waits->nr_neighbours; i++) {
		const struct node *neighbour = delays_node(run, waits->neighbours[i].id);

		if (neighbour)
			add_blame(delays, neighbour, neighbour->path, waits->neighbours[i].time);
	}
	qsort(delays->blames, delays->nr_blames, sizeof(*delays->blames), compare_blames);
	delays->nr_blames = MIN(delays->nr_blames, max_neighbours);
	add_blame(delays, NULL, BEHIND_THROTTLED, waits->throttled);
	add_blame(delays, NULL, BEHIND_IDLE, waits->idle);

	for (size_t i = 0; i < delays->nr_blames; i++)
		explained += delays->blames[i].time;
	/* The count can miss a wait that ends just after its CPU has come online. */
	delays->total = MAX(delays_total(node, scope), explained + waits->unsure);
	add_blame(delays, NULL, BEHIND_OTHER, delays->total - explained);
	qsort(delays->blames, delays->nr_blames, sizeof(*delays->blames), compare_blames);
}
