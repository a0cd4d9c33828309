/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_FIT_H
#define CGPERF_FIT_H

#include "groups/demand.h"

/**
 * struct cgperf_pmu_ops - how hardware counters are put on and taken off
 * @put_on: have all of @set on, and return whether that worked. Counters outside @set
 *	may be given up for it. Those inside that were on stay on, even if it fails.
 * @keep_only: take off all but @set, and return whether any came off
 */
struct cgperf_pmu_ops {
	bool (*put_on)(void *pmu, const unsigned long *set);
	bool (*keep_only)(void *pmu, const unsigned long *set);
};

/* What a CPU's PMU has been seen to hold for us. */
struct cgperf_capacity {
	unsigned int general;		/* the most general counters at once */
	u8 fixed_counters;		/* a bit for each that serves a single event */
	unsigned int most;		/* of both sorts, at once */
	unsigned int limit;		/* the parameter max_counters */
};

/* One filling of the PMU. The caller sets the first five, and zeroes the rest. */
struct cgperf_fit {
	const struct cgperf_pmu_ops *ops;
	void *pmu;
	const struct cgperf_view *view;
	const struct cgperf_capacity *capacity;
	bool probe_capacity;		/* try for more than @capacity, until that fails */

	DECLARE_EVENT_SET(picked);	/* the counters of the groups that were chosen */
	unsigned int nr_picked;
	u8 fixed_counters;		/* that @picked could use */
	bool was_short;			/* some group that wanted counters got none */
	bool has_led;			/* a flexible group has gone first */
	unsigned int refusals[2];	/* by the PMU, of flexible and of pinned groups */
};

void cgperf_fit_pinned(struct cgperf_fit *fit, const struct cgperf_demand *demand);
void cgperf_fit_flexible(struct cgperf_fit *fit, const struct cgperf_demand *demand,
			 unsigned int turn);

#endif /* CGPERF_FIT_H */
