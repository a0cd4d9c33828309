/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Derived stats: the ratios that perf stat prints beside plain events, such as
 * "insn per cycle" and "K/sec".
 *
 *	derived = derived_new(&events);
 *	derived_put(derived, scope, index, count);	for each row
 *	derived_get(derived, scope, index, count, elapsed, stats);	then for each again
 *	derived_clear(derived);				before the next interval
 *
 * A row's partner is found by the key (cgroup id, thread or CPU, event kind,
 * privilege context, group). It is cheapest to put, get and clear one cgroup at
 * a time, but any order works.
 */
#ifndef CGPERF_METRIC_DERIVED_H
#define CGPERF_METRIC_DERIVED_H

#include "event/event.h"
#include "util/util.h"

/* A row has at most this many stats. */
#define DERIVED_MAX	2

/**
 * struct derived_scope - whose counts a row holds; stats never mix two scopes
 * @cgroup: its id
 * @part: any stable number that tells the cgroup's rows apart, such as a
 *	thread's serial or a CPU
 */
struct derived_scope {
	u64 cgroup;
	u64 part;
};

/**
 * struct derived_stat - one ratio; the strings are constants
 * @value: NAN, to be shown as blank, if a part of it was not counted
 * @format: perf's printf format for @value: "%8.3f", "%7.2f " or "%7.2f%%"
 * @unit: the text after the value, and metric-unit
 */
struct derived_stat {
	double value;
	const char *format;
	const char *unit;
};

struct derived;

/* The result keeps no pointer into @events. */
struct derived *derived_new(const struct event_list *events);
/* @derived may be NULL. */
void derived_free(struct derived *derived);

/*
 * @index is that of the row's event. @count is scaled for the time it ran, but
 * not by its unit, so clocks are in ns; it is NAN if there is none.
 */
void derived_put(struct derived *derived, struct derived_scope scope, size_t index, double count);

/* Returns the number of @stats, which is at least 1. @elapsed is wall time in ns. */
size_t derived_get(struct derived *derived, struct derived_scope scope, size_t index, double count,
		   double elapsed, struct derived_stat stats[DERIVED_MAX]);

/* Forget all that was put. */
void derived_clear(struct derived *derived);

#endif /* CGPERF_METRIC_DERIVED_H */
