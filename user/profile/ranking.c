// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "profile/view.h"

int option_percent(const char *text, double *percent)
{
	char *end = NULL;

	*percent = strtod(text, &end);
	if (end == text || (*end && (*end != '%' || end[1])) || !(*percent >= 0 && *percent <= 100))
		return pr_err("--percent-limit takes a number from 0 to 100, not '%s'", text);
	return 0;
}

double ranking_percent(const struct ranking *ranking, u32 stack)
{
	return ranking->total ? 100.0 * ranking->hits[stack] / ranking->total : 0;
}

double ranking_cycles(const struct ranking *ranking, u32 stack)
{
	if (!ranking->timings || !ranking->hits[stack] || !ranking->timings[stack].samples)
		return 0;
	return (double)ranking->timings[stack].cycles / ranking->timings[stack].samples;
}

static void add_timing(struct ranking *ranking, const struct stream *stream)
{
	struct timing *timing = &ranking->timings[stream->stack];

	if (!ranking->hits[stream->stack])
		*timing = (struct timing){};
	timing->samples += stream->timed;
	timing->cycles += stream->cycles;
}

static void sum_streams(struct ranking *ranking, const struct stream *streams, size_t count)
{
	while (ranking->count)
		ranking->hits[ranking->stacks[--ranking->count]] = 0;
	ranking->samples = 0;
	ranking->total = 0;
	for (size_t i = 0; i < count; i++) {
		if (ranking->timings)
			add_timing(ranking, &streams[i]);
		if (!ranking->hits[streams[i].stack])
			ranking->stacks[ranking->count++] = streams[i].stack;
		ranking->hits[streams[i].stack] += streams[i].hits;
		ranking->samples += streams[i].samples;
		ranking->total += streams[i].hits;
	}
}

/* Ties go in the order of the file, so that --top never changes who comes first. */
static int by_heat(const void *left, const void *right, void *data)
{
	const u64 *hits = data;
	u32 a = *(const u32 *)left;
	u32 b = *(const u32 *)right;

	return COMPARE(hits[b], hits[a]) ?: COMPARE(a, b);
}

static void sort_hot(struct ranking *ranking, u64 top)
{
	qsort_r(ranking->stacks, ranking->hot, sizeof(*ranking->stacks), by_heat, ranking->hits);
	if (top && ranking->hot > top)
		ranking->hot = top;
}

/* Candidates gather at the front and are cut back now and then: no need to sort them all. */
static void select_hot(struct ranking *ranking, struct heat_limits limits)
{
	u32 *stacks = ranking->stacks;
	bool full = false;

	ranking->hot = 0;
	for (size_t i = 0; i < ranking->count; i++) {
		u32 stack = stacks[i];

		if (ranking_percent(ranking, stack) < limits.percent ||
		    (full && by_heat(&stack, &stacks[limits.top - 1], ranking->hits) > 0))
			continue;
		stacks[i] = stacks[ranking->hot];
		stacks[ranking->hot++] = stack;
		if (limits.top && ranking->hot / 2 >= limits.top) {
			sort_hot(ranking, limits.top);
			full = true;
		}
	}
	sort_hot(ranking, limits.top);
}

static void make_room(struct ranking *ranking, const struct profile_view *view)
{
	u32 count = view->stacks->chains.count;

	if (ranking->hits)
		return;
	ranking->hits = xcalloc(count, sizeof(*ranking->hits));
	ranking->stacks = xcalloc(count, sizeof(*ranking->stacks));
	if (view->profile.branches)
		ranking->timings = xcalloc(count, sizeof(*ranking->timings));
}

void rank_streams(struct ranking *ranking, const struct profile_view *view,
		  const struct view_cgroup *cgroup, struct heat_limits limits)
{
	make_room(ranking, view);
	sum_streams(ranking, view->profile.streams + cgroup->first, cgroup->end - cgroup->first);
	select_hot(ranking, limits);
}

void rank_own_streams(struct ranking *ranking, const struct profile_view *view,
		      const struct view_cgroup *cgroup, struct heat_limits limits)
{
	make_room(ranking, view);
	sum_streams(ranking, view->profile.streams + cgroup->first, cgroup->below - cgroup->first);
	ranking->total += view_hits(view, cgroup->below, cgroup->end);
	select_hot(ranking, limits);
}

void ranking_free(struct ranking *ranking)
{
	free(ranking->hits);
	free(ranking->timings);
	free(ranking->stacks);
}
