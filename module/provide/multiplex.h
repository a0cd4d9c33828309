/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_MULTIPLEX_H
#define CGPERF_MULTIPLEX_H

#include "cpu/cpu.h"

/* A CPU's hardware counters as the perf core has them, at one moment. */
struct cgperf_sight {
	DECLARE_EVENT_SET(enabled);
	DECLARE_EVENT_SET(active);	/* the part of @enabled that is on the PMU */
	DECLARE_EVENT_SET(fixed);	/* the part of @active that is on fixed counters */
	DECLARE_EVENT_SET(held);	/* what the switch takes to be on */
	unsigned int others;		/* counters that other users hold */
	bool somebody_waits;		/* an event of the CPU; it may be ours */
};

/* One rearrangement of a CPU's counters. */
struct cgperf_move {
	struct cgperf_cpu *cpu;
	struct cgperf_view view;
	bool may_displace;		/* other users' flexible events */
	bool placeholders;		/* keep events off the fixed counters */
	bool began_with_waiter;
	unsigned int most_others;	/* at any one look */
	enum cgperf_way mode;		/* that is to follow */
	u64 began;
};

extern const struct cgperf_pmu_ops cgperf_multiplex_ops;
void cgperf_look(const struct cgperf_cpu *cpu, struct cgperf_sight *sight);
void cgperf_move_begin(struct cgperf_move *move);
void cgperf_move_take_off(struct cgperf_cpu *cpu, unsigned long *set);
bool cgperf_move_keep_only(void *move, const unsigned long *set);
bool cgperf_move_put_on(void *move, const unsigned long *set);
bool cgperf_move_fill(struct cgperf_move *move, unsigned int max_refusals);
void cgperf_move_sync(struct cgperf_cpu *cpu, void *unused);
void cgperf_move_finish(struct cgperf_cpu *cpu, void *move);

#endif /* CGPERF_MULTIPLEX_H */
