/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A trial is a session in which each of the first workers' cgroups has a group of its own.
 * A call that fails returns -1 after one line on stderr.
 */
#ifndef CGPERF_SELFTEST_TRIAL_H
#define CGPERF_SELFTEST_TRIAL_H

#include "cmd/selftest/state.h"
#include "run/run.h"

/* A trial has at least this many rounds, in each of which both workers run once. */
#define ROUNDS	20

struct trial {
	struct event_list events;
	struct cpu_list cpus;
	struct run *run;
	size_t size;			/* of each group */
	u64 rounds;
	struct reply_cpu before, after;	/* the work; these numbers are of all sessions */
};

/*
 * The groups are @size copies of the events @first and @second; the latter may be NULL.
 * Call trial_end() even after a failure.
 */
int trial_start(struct trial *trial, struct selftest *test, const char *first, const char *second,
		size_t size);
/* The same, but the groups have one event less if only then they are swapped at the switch. */
int trial_start_crowded(struct trial *trial, struct selftest *test, const char *first,
			const char *second, size_t size);
void trial_end(struct trial *trial);

/* The first worker does @amount in each round, and the second twice that, for @duration ns. */
int trial_work(struct trial *trial, const struct selftest *test, enum work work, u64 amount,
	       u64 duration);
/* @event is an index among those of both groups. */
struct reading trial_read(const struct trial *trial, size_t event);
/* Whether the counters moved at the switch for all of the work. */
bool trial_swapped(const struct trial *trial);

/*
 * Finds the largest group of @event that fits beside the PMU's other users, by trying each
 * size. @fast is how many of its counters the module reads from their registers.
 */
int trial_fill_pmu(struct selftest *test, const char *event, size_t *size, u32 *fast);

#endif
