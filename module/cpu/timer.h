/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_TIMER_H
#define CGPERF_TIMER_H

#include "cpu/cpu.h"

void cgperf_timer_init(struct cgperf_cpu *cpu, enum hrtimer_restart (*end_turn)(struct hrtimer *));
void cgperf_timer_next_period(struct cgperf_cpu *cpu);
void cgperf_timer_follow(struct cgperf_cpu *cpu);
void cgperf_timer_pause(struct cgperf_cpu *cpu);
void cgperf_timer_hurry(struct cgperf_cpu *cpu);

#endif /* CGPERF_TIMER_H */
