/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_WAIT_H
#define CGPERF_WAIT_H

#include <linux/jump_label.h>

#include "cpu/cpu.h"

/* What the sessions ask for. Each level includes those before it. */
enum cgperf_level {
	CGPERF_LEVEL_NOTHING,
	CGPERF_LEVEL_COUNTS,
	CGPERF_LEVEL_WAITS,		/* the total of waits for a CPU */
	CGPERF_LEVEL_BLAME,		/* and their lengths and causes */
};

DECLARE_STATIC_KEY_FALSE(cgperf_counts_waits);

int cgperf_waits_provide(enum cgperf_level level, const struct cpumask *cpus);
void cgperf_waits_trim(enum cgperf_level level);
void cgperf_wait_settle(struct cgperf_cpu *cpu);
void cgperf_wait_switch(struct cgperf_cpu *cpu, struct task_struct *next);

/* Probes. */
void cgperf_wait_waking(void *cpus, struct task_struct *task);
void cgperf_wait_woken(void *cpus, struct task_struct *task);
void cgperf_wait_migrate(void *cpus, struct task_struct *task, int destination);

#endif /* CGPERF_WAIT_H */
