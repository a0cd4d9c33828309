// SPDX-License-Identifier: GPL-2.0
/*
 * The fit chooses which groups of a demand get the PMU: pinned ones first, and each
 * whole or not at all. Only a driver knows its constraints, and who else holds counters,
 * so a group fits if it can be put on. What is on already stays until it is in the way.
 */
#include <linux/gcd.h>
#include <linux/hash.h>

#include "groups/fit.h"

/* A refusal costs calls to the driver, perhaps with interrupts off. */
#define MAX_REFUSALS	8

/*
 * Make room in steps. The last takes off the group's counters too: a
 * first-fit driver may have left one of them where another has to go.
 */
static bool place(struct cgperf_fit *fit, const unsigned long *needed)
{
	const struct cgperf_pmu_ops *ops = fit->ops;

	return ops->put_on(fit->pmu, needed) ||
	       (ops->keep_only(fit->pmu, needed) && ops->put_on(fit->pmu, needed)) ||
	       (ops->keep_only(fit->pmu, fit->picked) && ops->put_on(fit->pmu, needed));
}

static bool within_capacity(const struct cgperf_fit *fit, unsigned int nr, u8 fixed_counters)
{
	const struct cgperf_capacity *capacity = fit->capacity;

	return nr <= capacity->general + hweight8(fixed_counters & capacity->fixed_counters);
}

/*
 * A group that seems too large is not tried, unless it @leads: the capacity is only what has
 * been seen, so every group gets to try when its turn comes.
 */
static void fit_group(struct cgperf_fit *fit, const struct cgperf_group_attr *attr, bool leads)
{
	unsigned int nr = fit->nr_picked;
	u8 fixed_counters = fit->fixed_counters;
	DECLARE_EVENT_SET(needed);

	bitmap_copy(needed, fit->picked, CGPERF_MAX_EVENTS);
	for (unsigned int i = 0; i < attr->nr_members; i++) {
		const struct cgperf_member *member = &attr->members[i];

		nr += member->hardware && !__test_and_set_bit(member->id, needed);
		fixed_counters |= member->fixed_counter;
	}
	if (nr == fit->nr_picked || nr > fit->capacity->limit ||
	    fit->refusals[attr->pinned] == MAX_REFUSALS)
		return;
	if (!leads && !fit->probe_capacity && !within_capacity(fit, nr, fixed_counters)) {
		fit->was_short = true;
		return;
	}

	if (place(fit, needed)) {
		bitmap_copy(fit->picked, needed, CGPERF_MAX_EVENTS);
		fit->nr_picked = nr;
		fit->fixed_counters = fixed_counters;
	} else {
		fit->was_short = true;
		fit->refusals[attr->pinned]++;
		/* A pinned group that never fits must not take that chance from the next. */
		fit->probe_capacity &= attr->pinned;
	}
}

static bool competes(const struct cgperf_fit *fit, const struct cgperf_group_attr *attr,
		     bool pinned)
{
	return attr->pinned == pinned && attr->nr_hardware && cgperf_in_view(fit->view, attr);
}

void cgperf_fit_pinned(struct cgperf_fit *fit, const struct cgperf_demand *demand)
{
	for (unsigned int i = 0; i < demand->nr; i++)
		if (competes(fit, demand->groups[i], true))
			fit_group(fit, demand->groups[i], false);
}

/*
 * Which of @nr groups goes first in @turn. Each does so once in a round of @nr turns. The
 * long stride gives every part of a long list some time soon. Each round starts at a
 * scattered place, or a group could stay in step with periodic work for several.
 */
static unsigned int leader_of(unsigned int turn, unsigned int nr)
{
	unsigned int stride = nr * 3 / 8;
	u32 start = hash_32(turn / nr, 32);

	start = hash_32(start ^ start >> 15, 16);
	while (gcd(stride, nr) != 1)
		stride++;
	return ((u64)turn * stride + start) % nr;
}

static bool is_full(const struct cgperf_fit *fit)
{
	if (fit->refusals[false] == MAX_REFUSALS)
		return true;
	return fit->has_led && !fit->probe_capacity &&
	       !within_capacity(fit, fit->nr_picked + 1, U8_MAX);
}

/* The flexible groups, in order of age from the one whose @turn it is, and round. */
void cgperf_fit_flexible(struct cgperf_fit *fit, const struct cgperf_demand *demand,
			 unsigned int turn)
{
	unsigned int nr = 0, at = 0;

	for (unsigned int i = 0; i < demand->nr; i++)
		nr += competes(fit, demand->groups[i], false);
	if (!nr)
		return;

	for (unsigned int passed = leader_of(turn, nr); passed; at++)
		passed -= competes(fit, demand->groups[at], false);
	for (unsigned int i = 0; i < demand->nr && !is_full(fit); i++) {
		const struct cgperf_group_attr *attr = demand->groups[(at + i) % demand->nr];

		if (!competes(fit, attr, false))
			continue;
		fit_group(fit, attr, !fit->has_led);
		fit->has_led = true;
	}
}
