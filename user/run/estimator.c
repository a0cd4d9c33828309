// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "run/estimator.h"

/* With this much coverage, an interval is scaled alone, as perf would. */
#define ENOUGH		(8 * SLIVER)
/* Turns cause no gap this long. Later coverage says nothing of it, so it stands alone too. */
#define OUTAGE		(250 * SLIVER)
/* The sum of thin intervals fades beyond this much time, since coverage can change. */
#define MEMORY		(500 * SLIVER)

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

/* Returns at most @time of the coverage of @measure. */
static struct measure at_most(struct measure measure, double time)
{
	measure.missed = 0;
	time = fmax(time, 0);
	return measure.running > time ? part_of(measure, time / measure.running) : measure;
}

double measure_coverage_needed(struct measure interval)
{
	return fmin(interval.running + interval.missed, SLIVER);
}

void estimator_seed(struct estimator *estimator, struct measure history)
{
	if (!estimator->recent.running)
		estimator->recent = at_most(history, SLIVER);
}

static bool is_thin(struct measure interval)
{
	return interval.running < ENOUGH && interval.missed < OUTAGE;
}

static void observe(struct estimator *estimator, struct measure interval)
{
	struct measure latest = at_most(interval, SLIVER);

	estimator->recent = at_most(estimator->recent, SLIVER - latest.running);
	measure_add(&estimator->recent, latest);
	estimator->blind = interval.running ? 0 : estimator->blind + interval.missed;
	if (!is_thin(interval))
		return;

	double share = MEMORY / fmax(estimator->thin.running + estimator->thin.missed, MEMORY);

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
	double due = thin->missed * (thin->running < SLIVER ? rate : measure_rate(*thin));
	double owed = due - estimator->given, guess = interval.missed * rate;

	if (!interval.running)
		return fmax(owed, guess / 2);

	double play = pow(fmin(interval.missed, SLIVER) / interval.running, 2);

	return fmin(fmax(owed, guess * fmax(1 - play, 0.5)), guess * (1 + play));
}

double estimator_next(struct estimator *estimator, struct measure interval, struct measure others)
{
	observe(estimator, interval);

	struct measure basis = estimator->recent;

	measure_add(&basis, at_most(others, measure_coverage_needed(interval) - basis.running));
	if (!interval.missed || !is_thin(interval))
		return round(interval.missed * measure_rate(basis));

	double estimate = round(correct(estimator, interval, measure_rate(basis)));

	estimator->given += estimate;
	return estimate;
}

void estimator_follow(struct estimator *estimator, struct measure interval, double estimate)
{
	observe(estimator, interval);
	if (is_thin(interval))
		estimator->given += estimate;
}
