/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_WAY_H
#define CGPERF_WAY_H

#include "cpu/cpu.h"
#include "groups/fit.h"

void cgperf_way_choose(struct cgperf_cpu *cpu);
void cgperf_way_request(struct cgperf_cpu *cpu, const struct cgperf_merge *merge,
			const unsigned long *wanted);
void cgperf_way_begin_fit(struct cgperf_cpu *cpu, struct cgperf_fit *fit);
void cgperf_way_note_capacity(struct cgperf_cpu *cpu);

extern const struct cgperf_pmu_ops cgperf_swap_ops;
bool cgperf_swap_to(struct cgperf_cpu *cpu, const struct cgperf_plan *plan);

extern const struct cgperf_pmu_ops cgperf_multiplex_ops;
void cgperf_multiplex_sync(struct cgperf_cpu *cpu, void *unused);
void cgperf_multiplex_take_turn(struct kthread_work *work);

#endif /* CGPERF_WAY_H */
