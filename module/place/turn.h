/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_TURN_H
#define CGPERF_TURN_H

#include "cpu/cpu.h"

void cgperf_turns_note_new_cgroup(void);
void cgperf_turn_begin(struct cgperf_turn *turn, u32 factor);
void cgperf_turn_set_pace(struct cgperf_turn *turn, enum cgperf_pace pace);
bool cgperf_choice_is_due(const struct cgperf_cpu *cpu);
bool cgperf_turn_is_over(const struct cgperf_cpu *cpu);
void cgperf_turn_displace(struct cgperf_cpu *cpu);
void cgperf_turn_next(struct cgperf_cpu *cpu, void *unused);

#endif /* CGPERF_TURN_H */
