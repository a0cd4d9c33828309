// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>

#include "cmd/serve/culprits.h"

#define HALF_LIFE_NS	(60 * NSEC_PER_SEC)
/* A series that came and went at every scrape would be of no use. */
#define MARGIN		2

static struct culprit *find(const struct culprits *culprits, const char *path)
{
	for (size_t i = 0; i < culprits->count; i++)
		if (!strcmp(culprits->all[i].path, path))
			return &culprits->all[i];
	return NULL;
}

/* A culprit that is forgotten too soon could restart from zero while Prometheus still knows it. */
static struct culprit *make_room(struct culprits *culprits, double score, u64 now, u64 keep)
{
	struct culprit *least = NULL;

	if (culprits->count < CULPRITS_KNOWN)
		return APPEND(culprits->all, culprits->count);
	for (struct culprit *known = culprits->all; known < culprits->all + culprits->count; known++)
		if (!known->shown && (!known->last_shown || now - known->last_shown > keep) &&
		    known->score < (least ? least->score : score))
			least = known;
	return least;
}

static void add_score(struct culprits *culprits, const struct blame *blame, u64 now, u64 keep)
{
	struct culprit *culprit = find(culprits, blame->behind);

	if (!culprit) {
		culprit = make_room(culprits, blame->time, now, keep);
		if (!culprit)
			return;
		free(culprit->title);
		free(culprit->path);
		*culprit = (struct culprit){ .path = xstrdup(blame->behind) };
	}
	if (!culprit->title && node_names(blame->node)->title)
		culprit->title = xstrdup(node_title(blame->node));
	culprit->score += blame->time;
}

static int compare_scores(const void *left, const void *right)
{
	const struct culprit *a = left, *b = right;

	return COMPARE(b->score * (b->shown ? MARGIN : 1), a->score * (a->shown ? MARGIN : 1));
}

static void choose_shown(struct culprits *culprits, u64 now)
{
	if (culprits->count)
		qsort(culprits->all, culprits->count, sizeof(*culprits->all), compare_scores);
	for (size_t i = 0; i < culprits->count; i++) {
		struct culprit *culprit = &culprits->all[i];

		if (culprit->shown)
			culprit->last_shown = now;
		culprit->shown = i < CULPRITS_SHOWN;
	}
}

u64 culprits_add(struct culprits *culprits, const struct delays *delays, u64 now, u64 keep)
{
	double decay = exp2(-(double)(now - culprits->scored_at) / HALF_LIFE_NS);
	const struct blame *end = delays->blames + delays->nr_blames;
	u64 left_out = 0;

	culprits->scored_at = now;
	for (size_t i = 0; i < culprits->count; i++)
		culprits->all[i].score *= decay;
	for (const struct blame *blame = delays->blames; blame < end; blame++)
		if (blame->node)
			add_score(culprits, blame, now, keep);
	choose_shown(culprits, now);

	for (const struct blame *blame = delays->blames; blame < end; blame++) {
		struct culprit *culprit = blame->node ? find(culprits, blame->behind) : NULL;

		if (culprit && culprit->shown)
			culprit->total += blame->time;
		else if (blame->node || !strcmp(blame->behind, BEHIND_OTHER))
			left_out += blame->time;
	}
	return left_out;
}

void culprits_free(struct culprits *culprits)
{
	for (size_t i = 0; i < culprits->count; i++) {
		free(culprits->all[i].title);
		free(culprits->all[i].path);
	}
	free(culprits->all);
}
