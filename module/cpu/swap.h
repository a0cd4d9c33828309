/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_SWAP_H
#define CGPERF_SWAP_H

#include "cpu/cpu.h"

extern const struct cgperf_pmu_ops cgperf_swap_ops;
bool cgperf_swap_to(struct cgperf_cpu *cpu, const struct cgperf_plan *plan);

#endif /* CGPERF_SWAP_H */
