/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_MODE_H
#define CGPERF_MODE_H

#include "cpu/cpu.h"

void cgperf_mode_choose(struct cgperf_cpu *cpu);

#endif /* CGPERF_MODE_H */
