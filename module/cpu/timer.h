/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_ROTATE_H
#define CGPERF_ROTATE_H

#include "cpu/cpu.h"

void cgperf_timer_init(struct cgperf_cpu *cpu);
void cgperf_timer_follow(struct cgperf_cpu *cpu);
void cgperf_timer_pause(struct cgperf_cpu *cpu);
void cgperf_timer_hurry(struct cgperf_cpu *cpu);

#endif /* CGPERF_ROTATE_H */
