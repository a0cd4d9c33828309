// SPDX-License-Identifier: GPL-2.0
/*
 * What counting takes of a CPU. Timing each switch would cost more than the switch, so reads
 * are counted, and one is timed.
 *
 * Where reads trap, a session may limit their share of the CPU. Once they have taken more, the
 * CPU rests: its plans leave out that session's hardware counters until the debt is paid.
 *
 * It runs on that CPU with interrupts off, but for cgperf_cost_overhead().
 */
#include <linux/sched/clock.h>

#include "count/cost.h"

#define TRIES		8
#define READS_PER_TRY	4
/* The limit is on a mean. A quiet CPU saves up for a burst, but only over this long. */
#define SAVING_NS	(200 * NSEC_PER_MSEC)
/* Anything that seems to take longer was preempted, by a task or by the host. */
#define LONGEST_NS	(4 * NSEC_PER_MSEC)

/* A busy host can only make a try longer, so the quickest is the true one. */
static u64 time_reads(const struct cgperf_counter *counter, unsigned int nr)
{
	u64 least = U32_MAX;

	for (unsigned int try = 0; try < TRIES; try++) {
		u64 began = local_clock();

		for (unsigned int i = 0; i < nr; i++)
			cgperf_counter_read(counter);
		least = min(least, local_clock() - began);
	}
	return least;
}

/* The first time that the CPU holds a counter. */
void cgperf_cost_time_read(struct cgperf_cpu *cpu)
{
	const struct cgperf_counter *counter = cpu->place.held[0];
	s64 reads;

	if (cpu->cost.read_ns || !cpu->place.nr_held)
		return;
	reads = time_reads(counter, READS_PER_TRY) - time_reads(counter, 0);
	cpu->cost.read_ns = max_t(s64, reads / READS_PER_TRY, 1);
}

/* We have kept the CPU busy since @began, by local_clock(). */
void cgperf_cost_add(struct cgperf_cpu *cpu, u64 began)
{
	cpu->cost.timed += min_t(u64, local_clock() - began, LONGEST_NS);
}

/* The CPU begins to count. */
void cgperf_cost_begin(struct cgperf_cpu *cpu)
{
	struct cgperf_cost *cost = &cpu->cost;

	cpu->slice.free_switches = cpu->slice.switches;
	*cost = (struct cgperf_cost){
		.read_ns = cost->read_ns,
		.repoint_ns = cost->repoint_ns,
		.began = cpu->slice.began,
		.settled_at = cpu->slice.began,
	};
}

/* Whether to rest, now that reading has taken @taken of the last @elapsed ns. */
static bool must_rest(struct cgperf_cpu *cpu, u32 limit, u64 taken, u64 elapsed)
{
	s64 savings = mul_u64_u32_div(SAVING_NS, limit, CGPERF_WHOLE_CPU);
	struct cgperf_cost *cost = &cpu->cost;

	/* What other sessions read during a rest must not prolong it for ever. */
	cost->debt += cost->resting ? 0 : taken;
	cost->debt -= mul_u64_u32_div(elapsed, limit, CGPERF_WHOLE_CPU);
	cost->debt = cost->rationed ? max(cost->debt, -savings) : -savings;
	if (cost->resting)
		return cost->debt > cost->rest_until;
	if (cost->debt <= 0)
		return false;

	/* Rests of equal length would beat against periodic work. */
	cost->rest_until = -mul_u64_u32_shr(savings, prandom_u32_state(&cpu->turn.random), 32);
	cost->nr_rests++;
	return true;
}

/* The CPU has a table. Returns whether its plans have become void. */
bool cgperf_cost_settle(struct cgperf_cpu *cpu)
{
	u32 limit = cgperf_reads_trap(cpu) ? cpu->slice.table->view.tree->max_overhead : 0;
	struct cgperf_cost *cost = &cpu->cost;
	u64 taken = cost->reads * cost->read_ns + cost->repoints * cost->repoint_ns + cost->timed;
	u64 now = local_clock();
	bool resting = limit && must_rest(cpu, limit, taken, now - cost->settled_at);

	cost->spent += taken + (cost->switches_read - cost->switches_settled) * cost->switch_ns;
	cost->switches_settled = cost->switches_read;
	cost->reads = 0;
	cost->repoints = 0;
	cost->timed = 0;
	cost->settled_at = now;

	if (cost->rationed == !!limit && cost->resting == resting)
		return false;
	cost->rationed = limit;
	cost->resting = resting;
	cpu->place.generation++;
	return true;
}

/* In millionths of the CPU, since it began to count. */
u32 cgperf_cost_overhead(const struct cgperf_cpu *cpu)
{
	u64 elapsed = READ_ONCE(cpu->cost.settled_at) - READ_ONCE(cpu->cost.began);

	return mul_u64_u64_div_u64(min(READ_ONCE(cpu->cost.spent), elapsed), CGPERF_WHOLE_CPU,
				   elapsed ?: 1);
}
