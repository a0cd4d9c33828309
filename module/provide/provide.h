/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_PROVIDE_H
#define CGPERF_PROVIDE_H

#include "cpu/cpu.h"

int cgperf_cpus_init(void);
void cgperf_cpus_exit(void);
int cgperf_cpu_provide(struct cgperf_cpu *cpu, const struct cgperf_tree *tree,
		       const unsigned long *events);
void cgperf_cpu_drop(struct cgperf_cpu *cpu, const struct cgperf_tree *tree,
		     const unsigned long *kept);
void cgperf_cpu_trim(struct cgperf_cpu *cpu, const struct cgperf_tree *tree,
		     const unsigned long *events, bool counted);

#endif /* CGPERF_PROVIDE_H */
