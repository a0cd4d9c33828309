/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_COST_H
#define CGPERF_COST_H

#include "cpu/cpu.h"

/* On bare metal a read takes tens of ns, and a re-point hundreds. A trap takes a microsecond. */
#define CGPERF_TRAPPED_READ_NS		250
#define CGPERF_TRAPPED_REPOINT_NS	2000

static inline bool cgperf_reads_trap(const struct cgperf_cpu *cpu)
{
	return READ_ONCE(cpu->cost.read_ns) >= CGPERF_TRAPPED_READ_NS;
}

/* Each slice that a switch has ended since the last call was under @plan. */
static __always_inline void cgperf_cost_count_reads(struct cgperf_cpu *cpu,
						    const struct cgperf_plan *plan)
{
	struct cgperf_cost *cost = &cpu->cost;
	u64 switches = cpu->slice.switches - cpu->slice.free_switches;

	cost->reads += (switches - cost->switches_read) * plan->nr_hardware;
	cost->switches_read = switches;
}

void cgperf_cost_time_read(struct cgperf_cpu *cpu);
void cgperf_cost_add(struct cgperf_cpu *cpu, u64 began);
void cgperf_cost_begin(struct cgperf_cpu *cpu);
bool cgperf_cost_settle(struct cgperf_cpu *cpu);
u32 cgperf_cost_overhead(const struct cgperf_cpu *cpu);

#endif /* CGPERF_COST_H */
