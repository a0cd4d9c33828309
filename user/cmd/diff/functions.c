// SPDX-License-Identifier: GPL-2.0
/* Shows how each function's own cost changed, and which changes are more than chance. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/diff/sides.h"
#include "profile/shares.h"

/* Two recordings of the same work show a change in some function at most this often. */
#define FALSE_ALARMS	0.01
#define PSEC_PER_MSEC	1e9

enum { OLD, NEW };

struct comparison {
	struct shares shares[2];
	double shown[2];	/* what a hit is, in the unit of the table */
	double tested[2];	/* and in the unit that is tested for noise */
	bool is_time;
	double chance;		/* a change that is less likely than this is real */
};

struct change {
	u32 frame;
	double percent[2];
	double cost[2];
	bool share_is_real;
	bool cost_is_real;
};

/* The time of a cycle is itself an estimate, so cycles are tested as cycles. */
static void choose_units(struct comparison *comparison, const struct profile *profiles[2])
{
	bool same_event = !strcmp(profiles[OLD]->event, profiles[NEW]->event);

	comparison->is_time = profiles[OLD]->hit_time && profiles[NEW]->hit_time;
	for (int side = OLD; side <= NEW; side++) {
		double events = profiles[side]->period ?: 1;

		comparison->shown[side] = comparison->is_time ?
					  profiles[side]->hit_time / PSEC_PER_MSEC : events;
		comparison->tested[side] = same_event && !profile_is_of_clock(profiles[side]) ?
					   events : comparison->shown[side];
	}
}

static bool is_real(const struct comparison *comparison, double difference, double variance)
{
	return variance > 0 && erfc(fabs(difference) / sqrt(2 * variance)) < comparison->chance;
}

/* Without a change, both sides would have the share that they have together. */
static bool share_is_real(const struct comparison *comparison, const struct change *change)
{
	double samples[2];

	/* Samples of unequal weight say as much as fewer equal ones. */
	for (int side = OLD; side <= NEW; side++)
		samples[side] = pow(comparison->shares[side].hits, 2) / comparison->shares[side].variance;

	double share = (change->percent[OLD] * samples[OLD] + change->percent[NEW] * samples[NEW]) /
		       (samples[OLD] + samples[NEW]);

	return is_real(comparison, change->percent[NEW] - change->percent[OLD],
		       share * (100 - share) * (1 / samples[OLD] + 1 / samples[NEW]));
}

static bool cost_is_real(const struct comparison *comparison, u32 frame)
{
	const struct share *old = &comparison->shares[OLD].all[frame];
	const struct share *new = &comparison->shares[NEW].all[frame];
	const double *unit = comparison->tested;
	/* A side with no samples of it is no surer than the other. */
	double old_weight = unit[OLD] * comparison->shares[OLD].variance / comparison->shares[OLD].hits;
	double new_weight = unit[NEW] * comparison->shares[NEW].variance / comparison->shares[NEW].hits;
	double seen = old->variance * pow(unit[OLD], 2) + new->variance * pow(unit[NEW], 2);
	double expected = old->own * unit[OLD] * new_weight + new->own * unit[NEW] * old_weight;

	return is_real(comparison, new->own * unit[NEW] - old->own * unit[OLD], fmax(seen, expected));
}

static struct change *list_changes(struct comparison *comparison, u32 frames, size_t *count)
{
	struct change *changes = NULL;

	for (u32 frame = 0; frame < frames; frame++) {
		struct change change = { .frame = frame };

		for (int side = OLD; side <= NEW; side++) {
			u64 own = comparison->shares[side].all[frame].own;

			change.percent[side] = shares_percent(&comparison->shares[side], own);
			change.cost[side] = own * comparison->shown[side];
		}
		if (change.percent[OLD] || change.percent[NEW])
			*APPEND(changes, *count) = change;
	}
	/* Each function is tested twice, and each test is one more chance of a false alarm. */
	comparison->chance = FALSE_ALARMS / (2.0 * *count);
	for (size_t i = 0; i < *count; i++) {
		changes[i].share_is_real = share_is_real(comparison, &changes[i]);
		changes[i].cost_is_real = cost_is_real(comparison, changes[i].frame);
	}
	return changes;
}

/* When one function grows, the others' shares shrink, but their costs do not. */
static int by_change(const void *left, const void *right)
{
	const struct change *a = left;
	const struct change *b = right;

	return COMPARE(b->share_is_real + b->cost_is_real, a->share_is_real + a->cost_is_real) ?:
	       COMPARE(b->cost_is_real, a->cost_is_real) ?:
	       COMPARE(round(1e6 * fabs(b->percent[NEW] - b->percent[OLD])),
		       round(1e6 * fabs(a->percent[NEW] - a->percent[OLD]))) ?:
	       COMPARE(b->cost[NEW] - b->cost[OLD], a->cost[NEW] - a->cost[OLD]) ?:
	       COMPARE(a->frame, b->frame);
}

static void print_change(const struct diff *diff, const struct change *change, int decimals)
{
	char *label = frame_label(stacks_frame(&diff->stacks, change->frame));

	printf("%7.2f %7.2f %+8.2f%c %12.*f %12.*f %+12.*f%c  %s\n",
	       change->percent[OLD], change->percent[NEW],
	       change->percent[NEW] - change->percent[OLD], change->share_is_real ? ' ' : '~',
	       decimals, change->cost[OLD], decimals, change->cost[NEW],
	       decimals, change->cost[NEW] - change->cost[OLD], change->cost_is_real ? ' ' : '~',
	       label);
	free(label);
}

static void print_changes(const struct diff *diff, const struct change *changes, size_t count,
			  bool is_time)
{
	size_t real = 0, shown = 0;

	for (size_t i = 0; i < count; i++)
		real += changes[i].share_is_real || changes[i].cost_is_real;
	printf("# %zu of %zu functions changed by more than sampling noise; ~ marks a change within it\n\n",
	       real, count);
	printf("%7s %7s %8s  %12s %12s %12s   FUNCTION\n", "OLD%", "NEW%", "CHANGE",
	       is_time ? "OLD-MS" : "OLD-EVENTS", is_time ? "NEW-MS" : "NEW-EVENTS", "CHANGE");
	for (size_t i = 0; i < count && (!diff->limits.top || shown < diff->limits.top); i++) {
		if (fmax(changes[i].percent[OLD], changes[i].percent[NEW]) < diff->limits.percent)
			continue;
		print_change(diff, &changes[i], is_time);
		shown++;
	}
}

void diff_functions(const struct diff *diff)
{
	const struct profile *profiles[] = { &diff->old.view->profile, &diff->new.view->profile };
	struct comparison comparison = {};
	size_t count = 0;

	shares_sum(&comparison.shares[OLD], diff->old.view, diff->old.cgroup);
	shares_sum(&comparison.shares[NEW], diff->new.view, diff->new.cgroup);
	choose_units(&comparison, profiles);

	struct change *changes = list_changes(&comparison, diff->stacks.frames.count, &count);

	if (count)
		qsort(changes, count, sizeof(*changes), by_change);
	print_changes(diff, changes, count, comparison.is_time);
	free(changes);
	shares_free(&comparison.shares[OLD]);
	shares_free(&comparison.shares[NEW]);
}
