/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_TESTPMU_H
#define CGPERF_TESTPMU_H

#include <linux/perf_event.h>

#define TESTPMU_MAX_COUNTERS	32

/* What the module's read-only parameters show, summed over all CPUs. */
struct testpmu_stats {
	atomic_long_t adds;
	atomic_long_t dels;
	atomic_long_t reads;
	atomic_long_t on;
	atomic_long_t violations;
	const char *last_violation;
};

extern struct testpmu_stats testpmu_stats;
extern unsigned int testpmu_counters;
extern struct pmu testpmu;

int testpmu_register(void);
bool testpmu_is_registered(void);

/* These add and remove two other PMUs, for two kinds of core. */
int hybrid_register(void);
void hybrid_unregister(void);

/* From now on, mistakes made with @event are counted without a warning. */
void testpmu_forgive(struct perf_event *event);

#endif /* CGPERF_TESTPMU_H */
