/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An estimator follows one event of one owner from interval to interval, and says what it
 * would have counted while it had no counter. Its results add up without bias, which those of
 * scaling each interval alone do not: a burst's ends are what a sliver of coverage sees.
 */
#ifndef CGPERF_RUN_ESTIMATOR_H
#define CGPERF_RUN_ESTIMATOR_H

#include "util/util.h"

/* Less coverage than this is a sliver. It is the usual length of a turn. */
#define SLIVER_NS	(4.0 * NSEC_PER_MSEC)

/* A count, and the ns on a CPU with and without a counter. */
struct measure {
	double count, running, missed;
};

/* Zeroed, it knows nothing. */
struct estimator {
	double long_turn;	/* the ns that its owner's turns may last, if over SLIVER_NS */
	struct measure recent;	/* the latest SLIVER_NS of coverage */
	struct measure thin;	/* the sum of the intervals with too little to be scaled alone */
	double given;		/* the estimates for @thin so far */
	double blind;		/* ns missed since an interval last had coverage */
};

void measure_add(struct measure *sum, struct measure measure);

/* Is 0 if nothing was measured. */
static inline double measure_rate(struct measure measure)
{
	return measure.running ? measure.count / measure.running : 0;
}

/* The ns of coverage that it takes to speak for @interval. */
double measure_coverage_needed(struct measure interval);

/* Gives an estimator that has no rate yet that of its owner's @history. */
void estimator_seed(struct estimator *estimator, struct measure history);

/*
 * Returns the count for the time that the next interval has missed, as a whole number. While
 * the estimator has too little coverage, that of @others makes up the rest.
 */
double estimator_next(struct estimator *estimator, struct measure interval, struct measure others);
/* The same, for an interval whose @estimate was made elsewhere. */
void estimator_follow(struct estimator *estimator, struct measure interval, double estimate);

#endif
