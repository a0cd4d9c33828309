/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_FIT_H
#define CGPERF_FIT_H

#include "groups/tree.h"

/**
 * struct cgperf_pmu_ops - how hardware counters are put on and taken off
 * @add: put all of @set on the PMU, or none of it; returns which
 * @remove: take @set off
 */
struct cgperf_pmu_ops {
	bool (*add)(void *pmu, const unsigned long *set);
	void (*remove)(void *pmu, const unsigned long *set);
};

/* One filling of the PMU. The caller sets the first four, and zeroes the rest. */
struct cgperf_fit {
	const struct cgperf_pmu_ops *ops;
	void *pmu;
	unsigned int capacity;		/* never more than this many at once */
	DECLARE_EVENT_SET(on);		/* kept current as counters move */
	DECLARE_EVENT_SET(picked);	/* those of @on that a chosen group needs */
	unsigned int refusals[2];	/* by the PMU, of flexible and of pinned groups */
	bool crowded;			/* some group was left out */
};

void cgperf_fit_pinned(struct cgperf_fit *fit, const struct cgperf_merge *merge);
void cgperf_fit_flexible(struct cgperf_fit *fit, const struct cgperf_merge *merge,
			 unsigned int turn);
void cgperf_fit_finish(struct cgperf_fit *fit);

#endif /* CGPERF_FIT_H */
