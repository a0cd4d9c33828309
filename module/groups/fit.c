// SPDX-License-Identifier: GPL-2.0
/*
 * The fit: which groups get the PMU. Only a driver knows its constraints, and
 * who else holds counters, so a group fits if it can be put on. What is
 * on already stays there until it is in the way.
 */
#include "groups/fit.h"

/* A refusal costs driver calls, perhaps with interrupts off. */
#define MAX_REFUSALS	8

static unsigned int union_weight(const unsigned long *a, const unsigned long *b)
{
	DECLARE_EVENT_SET(both);

	bitmap_or(both, a, b, CGPERF_MAX_EVENTS);
	return bitmap_weight(both, CGPERF_MAX_EVENTS);
}

static bool put_on(struct cgperf_fit *fit, const unsigned long *needed)
{
	DECLARE_EVENT_SET(missing);

	if (!bitmap_andnot(missing, needed, fit->on, CGPERF_MAX_EVENTS))
		return true;
	if (union_weight(fit->on, missing) > fit->capacity || !fit->ops->add(fit->pmu, missing))
		return false;
	bitmap_or(fit->on, fit->on, missing, CGPERF_MAX_EVENTS);
	return true;
}

/* Returns whether anything came off. */
static bool keep_only(struct cgperf_fit *fit, const unsigned long *kept)
{
	DECLARE_EVENT_SET(spare);

	if (!bitmap_andnot(spare, fit->on, kept, CGPERF_MAX_EVENTS))
		return false;
	fit->ops->remove(fit->pmu, spare);
	bitmap_and(fit->on, fit->on, kept, CGPERF_MAX_EVENTS);
	return true;
}

/*
 * Make room in steps. The last takes off the group's own counters too: a
 * first-fit driver may have left one of them where another has to go.
 */
static bool place(struct cgperf_fit *fit, const unsigned long *needed)
{
	return put_on(fit, needed) ||
	       (keep_only(fit, needed) && put_on(fit, needed)) ||
	       (keep_only(fit, fit->picked) && put_on(fit, needed));
}

static void fit_group(struct cgperf_fit *fit, const struct cgperf_group_attr *attr)
{
	DECLARE_EVENT_SET(needed);

	bitmap_copy(needed, fit->picked, CGPERF_MAX_EVENTS);
	for (unsigned int i = 0; i < attr->nr_members; i++)
		if (attr->members[i].hardware)
			__set_bit(attr->members[i].id, needed);

	if (bitmap_weight(needed, CGPERF_MAX_EVENTS) > fit->capacity ||
	    fit->refusals[attr->pinned] == MAX_REFUSALS) {
		fit->crowded = true;
	} else if (!place(fit, needed)) {
		fit->crowded = true;
		fit->refusals[attr->pinned]++;
	} else {
		bitmap_copy(fit->picked, needed, CGPERF_MAX_EVENTS);
	}
}

/* Fit the groups of one class that are numbered [from, to), and count them all. */
static unsigned int fit_range(struct cgperf_fit *fit, const struct cgperf_merge *merge,
			      bool pinned, unsigned int from, unsigned int to)
{
	struct cgperf_merge walk = *merge;
	const struct cgperf_group *group;
	unsigned int nr = 0;

	cgperf_merge_for_each(group, &walk) {
		if (!group->attr->nr_hardware || group->attr->pinned != pinned)
			continue;
		if (nr >= from && nr < to)
			fit_group(fit, group->attr);
		nr++;
	}
	return nr;
}

void cgperf_fit_pinned(struct cgperf_fit *fit, const struct cgperf_merge *merge)
{
	fit_range(fit, merge, true, 0, UINT_MAX);
}

/* The rotation: each @turn, the next group goes first, and so none starves. */
void cgperf_fit_flexible(struct cgperf_fit *fit, const struct cgperf_merge *merge,
			 unsigned int turn)
{
	unsigned int nr = fit_range(fit, merge, false, 0, 0);

	if (!nr)
		return;
	fit_range(fit, merge, false, turn % nr, nr);
	fit_range(fit, merge, false, 0, turn % nr);
}

/* Leave no part of a left-out group on: it would count for nobody. */
void cgperf_fit_finish(struct cgperf_fit *fit)
{
	if (fit->crowded)
		keep_only(fit, fit->picked);
}
