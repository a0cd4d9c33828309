/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_MULTIPLEX_H
#define CGPERF_MULTIPLEX_H

#include "cpu/cpu.h"

extern const struct cgperf_pmu_ops cgperf_multiplex_ops;
void cgperf_multiplex_finish(struct cgperf_cpu *cpu, void *unused);
void cgperf_multiplex_take_off(struct cgperf_cpu *cpu, unsigned long *set);
void cgperf_multiplex_take_turn(struct kthread_work *work);

#endif /* CGPERF_MULTIPLEX_H */
