// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>

#include "run/delays.h"

u64 delays_total(const struct run *run, const struct node *node, enum scope scope)
{
	return node_read(node, &node->whole, run->events->nr - 1,
			 (struct view){ scope, SPAN_INTERVAL }).count;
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
		const struct node *neighbour = run_find(run, waits->neighbours[i].id);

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
	delays->total = MAX(delays_total(run, node, scope), explained + waits->unsure);
	add_blame(delays, NULL, BEHIND_OTHER, delays->total - explained);
	qsort(delays->blames, delays->nr_blames, sizeof(*delays->blames), compare_blames);
}
