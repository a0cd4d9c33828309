/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_RESIZE_H
#define CGPERF_RESIZE_H

#include "cpu/cpu.h"

int cgperf_tables_alloc(struct cgperf_cpu *cpu);
void cgperf_tables_free(struct cgperf_cpu *cpu);
bool cgperf_tables_review(struct cgperf_cpu *cpu);
bool cgperf_tables_resize(struct cgperf_cpu *cpu, unsigned int side);

#endif /* CGPERF_RESIZE_H */
