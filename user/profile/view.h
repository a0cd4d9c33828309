/* SPDX-License-Identifier: GPL-2.0 */
/* A view arranges a profile's cgroups as a tree, and ranks the streams of each. */
#ifndef CGPERF_PROFILE_VIEW_H
#define CGPERF_PROFILE_VIEW_H

#include "profile/profile.h"

/* A sampled cgroup, or an ancestor of one. */
struct view_cgroup {
	const char *path;
	/* Its own streams start at @first; those from @below to @end are its descendants'. */
	size_t first;
	size_t below;
	size_t end;
	struct view_cgroup *next;	/* the first that is not a descendant */
};

struct view {
	const char *file;
	struct profile profile;
	/* The top comes first. Descendants follow their cgroup, and siblings are by name. */
	struct view_cgroup *cgroups;
	size_t count;
};

/* Returns -1 after a message. Either way, view_close() must follow. */
int view_open(struct view *view, const char *file, struct stacks *stacks);
void view_close(struct view *view);
/* @typed is a path as the user gave it, or NULL for the top. Returns NULL after a message. */
const struct view_cgroup *view_find(const struct view *view, const char *typed);

/* These limits say which streams count as hot. */
struct heat_limits {
	u64 top;	/* 0 for no limit */
	double percent;
};

/* Takes the argument of --percent-limit, or says what is wrong and returns -1. */
int option_percent(const char *text, double *percent);

/* A ranking orders the streams of a cgroup and its descendants. Zero it once; it can be reused. */
struct ranking {
	u64 samples;
	u64 total;	/* of the hits */
	u64 *hits;	/* by stack */
	u32 *stacks;	/* all that have hits: first the hot ones, hottest first */
	size_t count;
	size_t hot;
};

/* The view's stack table must not have grown since @ranking was first used. */
void rank_streams(struct ranking *ranking, const struct view *view,
		  const struct view_cgroup *cgroup, struct heat_limits limits);
/* Returns the stack's share of the hits of all the streams, hot or not. */
double ranking_percent(const struct ranking *ranking, u32 stack);
void ranking_free(struct ranking *ranking);

#endif
