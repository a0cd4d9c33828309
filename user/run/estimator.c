// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "run/estimator.h"

/* With this many turns of coverage, an interval is scaled alone, as perf would. */
#define ENOUGH_TURNS	8
/* Turns cause no gap this long. Later coverage says nothing of it, so it stands alone too. */
#define OUTAGE_NS	(1.0 * NSEC_PER_SEC)
/* The sum of thin intervals fades beyond this much time, since coverage can change. */
#define MEMORY_NS	(2.0 * NSEC_PER_SEC)

void measure_add(struct measure *sum, struct measure measure)
{
	sum->count += measure.count;
	sum->running += measure.running;
	sum->missed += measure.missed;
}

static struct measure part_of(struct measure measure, double share)
{
	return (struct measure){ measure.count * share, measure.running * share,
				 measure.missed * share };
}

/* Returns at most @ns of the coverage of @measure. */
static struct measure at_most(struct measure measure, double ns)
{
	measure.missed = 0;
	ns = fmax(ns, 0);
	return measure.running > ns ? part_of(measure, ns / measure.running) : measure;
}

double measure_coverage_needed(struct measure interval)
{
	return fmin(interval.running + interval.missed, SLIVER_NS);
}

void estimator_seed(struct estimator *estimator, struct measure history)
{
	if (!estimator->recent.running)
		estimator->recent = at_most(history, SLIVER_NS);
}

static double turn_of(const struct estimator *estimator)
{
	return fmax(estimator->long_turn, SLIVER_NS);
}

static bool is_thin(const struct estimator *estimator, struct measure interval)
{
	return interval.running < ENOUGH_TURNS * turn_of(estimator) && interval.missed < OUTAGE_NS;
}

static void observe(struct estimator *estimator, struct measure interval)
{
	struct measure latest = at_most(interval, SLIVER_NS);

	estimator->recent = at_most(estimator->recent, SLIVER_NS - latest.running);
	measure_add(&estimator->recent, latest);
	estimator->blind = interval.running ? 0 : estimator->blind + interval.missed;
	if (!is_thin(estimator, interval))
		return;

	double share = fmin(MEMORY_NS / (estimator->thin.running + estimator->thin.missed + 1), 1);

	estimator->thin = part_of(estimator->thin, share);
	estimator->given *= share;
	measure_add(&estimator->thin, interval);
}

/*
 * The sum of the thin intervals, scaled once, has no bias. So the guess that @rate gives is moved
 * towards what the earlier estimates leave of that: the less, the better @interval was measured.
 */
static double correct(const struct estimator *estimator, struct measure interval, double rate)
{
	const struct measure *thin = &estimator->thin;
	double due = thin->missed * (thin->running < SLIVER_NS ? rate : measure_rate(*thin));
	double owed = due - estimator->given, guess = interval.missed * rate;

	if (!interval.running)
		return fmax(owed, guess / 2);

	double play = pow(fmin(interval.missed, turn_of(estimator)) / interval.running, 2);

	return fmin(fmax(owed, guess * fmax(1 - play, 0.5)), guess * (1 + play));
}

double estimator_next(struct estimator *estimator, struct measure interval, struct measure others)
{
	observe(estimator, interval);

	struct measure basis = estimator->recent;

	measure_add(&basis, at_most(others, measure_coverage_needed(interval) - basis.running));
	if (!interval.missed || !is_thin(estimator, interval))
		return round(interval.missed * measure_rate(basis));

	double estimate = round(correct(estimator, interval, measure_rate(basis)));

	estimator->given += estimate;
	return estimate;
}

void estimator_follow(struct estimator *estimator, struct measure interval, double estimate)
{
	observe(estimator, interval);
	if (is_thin(estimator, interval))
		estimator->given += estimate;
}
