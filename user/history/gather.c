// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "history/gather.h"
#include "run/delays.h"
#include "run/estimate.h"
#include "run/stalls.h"

static const struct view own_interval = { SCOPE_OWN, SPAN_INTERVAL };

/* From FIGURE_CYCLES on. They are the exporter's default groups, and so share its counters. */
static const char *const pairs[][2] = {
	{ "cycles", "instructions" },
	{ "cache-references", "cache-misses" },
	{ "branches", "branch-misses" },
};

static bool has_event(const struct event_list *list, const char *label)
{
	for (size_t i = 0; i < list->nr; i++)
		if (!strcmp(list->events[i].label, label))
			return true;
	return false;
}

static int add_pair(struct gatherer *gatherer, size_t pair)
{
	char *group = xasprintf("{%s,%s}", pairs[pair][0], pairs[pair][1]);
	int *events = &gatherer->events[FIGURE_CYCLES + 2 * pair];

	events[0] = gatherer->watch.events.nr;
	events[1] = events[0] + 1;

	int ret = watch_add_defaults(&gatherer->watch, group);

	free(group);
	return ret;
}

int gather_start(struct gatherer *gatherer, const struct event_list *beside)
{
	struct watch *watch = &gatherer->watch;

	memset(gatherer->events, -1, sizeof(gatherer->events));
	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		if (beside && !(has_event(beside, pairs[i][0]) && has_event(beside, pairs[i][1])))
			continue;
		if (add_pair(gatherer, i))
			return -1;
	}
	gatherer->events[FIGURE_CPU] = watch->events.nr;
	watch->with_names = true;
	return watch_add_events(watch, "cpu-clock:I") ?: watch_add_waits(watch, WAITS_NEEDED) ?:
	       watch_start(watch, SPLIT_NONE) ?: stalls_start(watch, STALLS);
}

struct known_neighbour {
	struct sample *sample;		/* NULL if the run does not know the cgroup */
	bool grouped;
};

/* The state of one gather_period(). */
struct gathering {
	const struct gatherer *gatherer;
	struct period *period;
	struct intern nodes;		/* their addresses, numbered as @cgroups */
	struct known_cgroup **cgroups;
	size_t nr_cgroups;
	struct intern ids;		/* of cgroups, numbered as @neighbours */
	struct known_neighbour *neighbours;
	size_t nr_neighbours;
};

/* What a made-up node holds is given to its parent. */
static struct known_cgroup *cgroup_of(struct gathering *gathering, const struct node *node)
{
	if (node->kind != NODE_CGROUP)
		node = node->parent;

	u32 index = intern_find(&gathering->nodes, &node, sizeof(node));

	if (index < gathering->nr_cgroups)
		return gathering->cgroups[index];

	struct known_cgroup *parent = node->parent ? cgroup_of(gathering, node->parent) : NULL;
	struct known_cgroup *cgroup = period_cgroup(gathering->period, parent, node->path);

	cgroup_set_names(cgroup, node_names(node));
	intern_add(&gathering->nodes, &node, sizeof(node));
	*APPEND(gathering->cgroups, gathering->nr_cgroups) = cgroup;
	return cgroup;
}

static struct sample *sample_of(struct gathering *gathering, const struct node *node)
{
	return period_sample(gathering->period, cgroup_of(gathering, node));
}

/* The idle task's part is left out. */
static struct reading read_tasks(const struct node *node, int event)
{
	struct reading all = node_read(node, &node->whole, event, own_interval);

	return (struct reading){
		.count = all.count - all.idle_count,
		.enabled = all.enabled - all.idle_enabled,
		.running = all.running - all.idle_running,
	};
}

/*
 * In thousands, which for a clock is microseconds. An event is scaled as the @first of its pair is,
 * so that their ratio is the one that was measured.
 */
static double read_count(const struct run *run, const struct node *node, int event, int first)
{
	if (event < 0 || !run->counters[event].supported)
		return NAN;

	struct reading own = read_tasks(node, event), basis = read_tasks(node, first);

	if (!reading_counted(own))
		return NAN;
	if (!basis.count)
		return reading_scaled(own) / 1e3;

	double estimate = node_estimate(node, &node->whole, first, SCOPE_OWN).count;

	return (estimate - node_estimate_idle(node, first)) / basis.count * own.count / 1e3;
}

/* A busy cgroup is the neighbour of most others, so each is looked up only once. */
static struct known_neighbour neighbour_of(struct gathering *gathering, u64 id)
{
	u32 index = intern_add(&gathering->ids, &id, sizeof(id));

	if (index < gathering->nr_neighbours)
		return gathering->neighbours[index];

	const struct node *node = run_find(gathering->gatherer->watch.run, id);
	struct known_neighbour neighbour = { .sample = node ? sample_of(gathering, node) : NULL };

	/* The module puts many small neighbours down to their parent, which has then not run itself. */
	neighbour.grouped = node && node_has_cgroups(node) && !node_active(node, &node->whole, own_interval);
	*APPEND(gathering->neighbours, gathering->nr_neighbours) = neighbour;
	return neighbour;
}

static void add_neighbour(struct sample *sample, struct known_neighbour other, double time)
{
	if (!other.sample)
		return;
	if (other.sample == sample) {
		sample->figures[FIGURE_SELF] += time;
	} else {
		sample->figures[FIGURE_NEIGHBOUR] += time;
		other.sample->figures[FIGURE_CAUSED] += time;
		*APPEND(sample->behind.all, sample->behind.count) =
			(struct portion){ other.sample->cgroup, other.grouped, time };
	}
}

/* Neighbours are taken one by one, since those that are small now may not be over a longer time. */
static void add_waits(struct gathering *gathering, const struct node *node, struct sample *sample)
{
	static const struct waits none;
	const struct waits *waits = node->waits[SCOPE_OWN] ?: &none;
	const struct run *run = gathering->gatherer->watch.run;
	u64 parts = waits->throttled + waits->idle;

	for (size_t i = 0; i < waits->nr_neighbours; i++) {
		add_neighbour(sample, neighbour_of(gathering, waits->neighbours[i].id),
			      waits->neighbours[i].time / 1e3);
		parts += waits->neighbours[i].time;
	}
	sample->figures[FIGURE_WAIT] += fmax(delays_total(run, node, SCOPE_OWN), parts) / 1e3;
	sample->figures[FIGURE_THROTTLED] += waits->throttled / 1e3;
	sample->figures[FIGURE_IDLE] += waits->idle / 1e3;
}

static bool has_news(const struct node *node)
{
	if (node_active(node, &node->whole, own_interval) || node->waits[SCOPE_OWN])
		return true;
	/* A cgroup with no sample had no stall, so one whose stalls are unknown needs a sample. */
	for (enum stall stall = 0; node->kind == NODE_CGROUP && stall < STALLS; stall++)
		if (isnan(node_stall(node, stall)) ? node->changed : node_stall(node, stall) > 0)
			return true;
	return false;
}

static void add_node(struct gathering *gathering, const struct node *node)
{
	const struct gatherer *gatherer = gathering->gatherer;
	struct sample *sample = sample_of(gathering, node);

	for (enum figure i = 0; i < FIGURE_IO; i++) {
		enum figure first = i < FIGURE_CYCLES ? i : i - (i - FIGURE_CYCLES) % 2;

		figure_add(&sample->figures[i], read_count(gatherer->watch.run, node, gatherer->events[i],
							   gatherer->events[first]));
	}
	add_waits(gathering, node, sample);
}

static void add_stalls(struct gathering *gathering, const struct node *node)
{
	struct sample *sample = cgroup_of(gathering, node)->sample;

	for (enum stall stall = 0; sample && stall < STALLS; stall++)
		figure_add(&sample->figures[FIGURE_IO + stall], node_stall(node, stall));
}

int gather_period(struct gatherer *gatherer, struct period *period)
{
	struct gathering gathering = { .gatherer = gatherer, .period = period };
	struct run *run = gatherer->watch.run;
	s64 now = realtime_ms();

	if (run_read(run))
		return -1;
	period->extent.length_ms = (run_elapsed(run, SPAN_INTERVAL) + NSEC_PER_MSEC / 2) /
				   NSEC_PER_MSEC ?: 1;
	period->extent.start_ms = now - period->extent.length_ms;
	run_estimate(run);
	stalls_read(&gatherer->watch, STALLS);
	for (size_t i = 0; i < run->nr_nodes; i++)
		if (has_news(run->nodes[i]) || !strcmp(run->nodes[i]->path, gatherer->always ?: ""))
			add_node(&gathering, run->nodes[i]);
	/* A cgroup can also have got its sample as a neighbour, or from a made-up child. */
	for (size_t i = 0; i < run->nr_nodes; i++)
		if (intern_find(&gathering.nodes, &run->nodes[i], sizeof(*run->nodes)) != INTERN_NONE)
			add_stalls(&gathering, run->nodes[i]);
	intern_free(&gathering.nodes);
	intern_free(&gathering.ids);
	free(gathering.cgroups);
	free(gathering.neighbours);
	run_warn(run);
	return run_ack(run);
}
