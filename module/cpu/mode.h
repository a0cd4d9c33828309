/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_MODE_H
#define CGPERF_MODE_H

#include "cpu/cpu.h"

void cgperf_mode_choose(struct cgperf_cpu *cpu);
enum hrtimer_restart cgperf_end_turn(struct hrtimer *timer);

#endif /* CGPERF_MODE_H */
