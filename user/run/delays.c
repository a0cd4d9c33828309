// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "run/delays.h"

/* A neighbour is small if it has less than this part of the time behind all of them. */
#define SMALL_PART	20
/* So many small ones are added up. */
#define MANY		3
/* Those that are not shown should have no more than this part. */
#define UNSHOWN_PART	10

/* A neighbour, and the cgroup on its path at which it may be added to others. */
struct candidate {
	struct blame blame;
	const struct node *at;
};

struct candidates {
	struct candidate *all;
	size_t count;
};

u64 delays_total(const struct run *run, const struct node *node, enum scope scope)
{
	return node_read(node, &node->whole, run->events->nr - 1,
			 (struct view){ scope, SPAN_INTERVAL }).count;
}

/* For a struct blame, or a struct candidate. */
static int compare_blames(const void *left, const void *right)
{
	const struct blame *a = left, *b = right;

	return COMPARE(b->time, a->time) ?: strcmp(a->behind, b->behind);
}

static int compare_places(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return COMPARE(a->at->id, b->at->id);
}

/* The root's name stands for its own tasks, so nothing is added up to it. */
static bool may_stand_for_several(const struct node *node)
{
	return node && strcmp(node->path, "/");
}

/* Add up the candidates that are at one cgroup, if they are many or that is a neighbour itself. */
static void add_up_places(struct candidates *candidates)
{
	struct candidate *all = candidates->all;
	size_t kept = 0;

	qsort(all, candidates->count, sizeof(*all), compare_places);
	for (size_t first = 0, end = 0; first < candidates->count; first = end) {
		const struct node *at = all[first].at;
		bool is_neighbour = false;
		u64 time = 0;

		for (; end < candidates->count && all[end].at == at; end++) {
			is_neighbour |= all[end].blame.node == at;
			time += all[end].blame.time;
		}
		if (end - first >= (is_neighbour ? 2 : MANY)) {
			all[kept++] = (struct candidate){ { at, at->path, time, true }, at };
		} else {
			while (first < end)
				all[kept++] = all[first++];
		}
	}
	candidates->count = kept;
}

/* From the leaves up, so that a sum gets the nearest name that it can. */
static void add_up(struct candidates *candidates, u64 small)
{
	u32 depth = 0;

	for (size_t i = 0; i < candidates->count; i++)
		depth = MAX(depth, candidates->all[i].at->depth);
	for (; depth; depth--) {
		bool moved = false;

		for (size_t i = 0; i < candidates->count; i++) {
			struct candidate *candidate = &candidates->all[i];

			if (candidate->at->depth == depth && candidate->blame.time < small &&
			    may_stand_for_several(candidate->at->parent)) {
				candidate->at = candidate->at->parent;
				moved = true;
			}
		}
		if (moved)
			add_up_places(candidates);
	}
}

/* Fill @candidates, worst first, with those below @small added up. Returns the time of all. */
static u64 list_neighbours(struct candidates *candidates, const struct run *run,
			   const struct waits *waits, u64 small)
{
	u64 time = 0;

	candidates->count = 0;
	for (size_t i = 0; i < waits->nr_neighbours; i++) {
		const struct node *node = run_find(run, waits->neighbours[i].id);

		if (!node)
			continue;
		/* The module adds up too. Only a threaded cgroup has both tasks and children. */
		candidates->all[candidates->count++] = (struct candidate){
			{ node, node->path, waits->neighbours[i].time,
			  may_stand_for_several(node) && node_has_cgroups(node) },
			node,
		};
		time += waits->neighbours[i].time;
	}
	add_up(candidates, small);
	qsort(candidates->all, candidates->count, sizeof(*candidates->all), compare_blames);
	return time;
}

static u64 time_after(const struct candidates *candidates, size_t first)
{
	u64 time = 0;

	for (size_t i = first; i < candidates->count; i++)
		time += candidates->all[i].blame.time;
	return time;
}

/* Take more neighbours for small only while that is needed, and as far as it helps. */
static void choose_neighbours(struct candidates *candidates, const struct run *run,
			      const struct waits *waits, size_t nr_shown)
{
	u64 all = list_neighbours(candidates, run, waits, 0), least = all, best = 0;

	if (!nr_shown || candidates->count < 2)
		return;
	for (u64 small = all / SMALL_PART + 1; small <= all / 2; small *= 2) {
		list_neighbours(candidates, run, waits, small);

		u64 unshown = time_after(candidates, nr_shown);

		if (unshown <= all / UNSHOWN_PART)
			return;
		if (unshown + all / SMALL_PART < least) {
			least = unshown;
			best = small;
		}
	}
	list_neighbours(candidates, run, waits, best);
}

static void add_label(struct delays *delays, const char *label, u64 time)
{
	if (time)
		delays->blames[delays->nr_blames++] = (struct blame){ .behind = label, .time = time };
}

static void fill(struct delays *delays, const struct run *run, const struct node *node,
		 enum scope scope, size_t nr_shown, size_t max_neighbours)
{
	static const struct waits none;
	const struct waits *waits = node->waits[scope] ?: &none;
	struct candidates candidates = {};
	struct waits sum = {};
	u64 explained = 0;

	node_sum_neighbours(node, scope, &sum);
	candidates.all = xcalloc(sum.nr_neighbours + 1, sizeof(struct candidate));
	choose_neighbours(&candidates, run, &sum, nr_shown);
	free(sum.neighbours);

	delays->node = node;
	delays->waits = waits;
	delays->nr_blames = MIN(candidates.count, max_neighbours);
	for (size_t i = 0; i < delays->nr_blames; i++)
		delays->blames[i] = candidates.all[i].blame;
	free(candidates.all);
	add_label(delays, BEHIND_THROTTLED, waits->throttled);
	add_label(delays, BEHIND_IDLE, waits->idle);

	for (size_t i = 0; i < delays->nr_blames; i++)
		explained += delays->blames[i].time;
	/* The count can miss a wait that ends just after its CPU has come online. */
	delays->total = MAX(delays_total(run, node, scope), explained + waits->unsure);
	add_label(delays, BEHIND_OTHER, delays->total - explained);
	qsort(delays->blames, delays->nr_blames, sizeof(*delays->blames), compare_blames);
}

void delays_list(struct delays *delays, const struct run *run, const struct node *node,
		 enum scope scope, size_t nr_shown)
{
	fill(delays, run, node, scope, nr_shown, WAITS_MAX_NEIGHBOURS);
}

void delays_get(struct delays *delays, const struct run *run, const struct node *node,
		enum scope scope, size_t max_neighbours)
{
	fill(delays, run, node, scope, max_neighbours, MIN(max_neighbours, WAITS_MAX_NEIGHBOURS));
}
