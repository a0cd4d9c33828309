/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_ROTATE_H
#define CGPERF_ROTATE_H

#include "cpu.h"

void cgperf_rotate_init(struct cgperf_cpu *cpu);
void cgperf_rotate_follow(struct cgperf_cpu *cpu);
void cgperf_rotate_pause(struct cgperf_cpu *cpu);
void cgperf_rotate_hurry(struct cgperf_cpu *cpu);

#endif /* CGPERF_ROTATE_H */
