// SPDX-License-Identifier: GPL-2.0
/* The state of each CPU, and what it has learnt of how many counters it can have. */
#include "cpu/cpu.h"

struct cgperf_cpu __percpu *cgperf_cpus __read_mostly;
struct cpumask cgperf_counted;

/* Others give counters back unannounced, so every so many turns, try for more. */
#define HOPEFUL_TURNS	16

/* On the CPU: start a fit from what is on now. */
void cgperf_cpu_begin_fit(struct cgperf_cpu *cpu, struct cgperf_fit *fit,
			  const struct cgperf_pmu_ops *ops)
{
	*fit = (struct cgperf_fit){
		.ops = ops,
		.pmu = cpu,
		.capacity = cpu->turns.turn % HOPEFUL_TURNS ? cpu->capacity : cpu->max_counters,
	};
	bitmap_and(fit->on, cpu->on, cpu->hardware, CGPERF_MAX_EVENTS);
}

/* On the CPU, after counters have come on. */
void cgperf_cpu_note_capacity(struct cgperf_cpu *cpu)
{
	cpu->capacity = max_t(unsigned int, cpu->capacity,
			  bitmap_weight_and(cpu->on, cpu->hardware, CGPERF_MAX_EVENTS));
}
