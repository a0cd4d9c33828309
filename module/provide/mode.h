/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_MODE_H
#define CGPERF_MODE_H

#include "cpu/cpu.h"

void cgperf_mode_choose(struct cgperf_cpu *cpu, const struct cgperf_tree *tree);
void cgperf_mode_work(struct kthread_work *work);

#endif /* CGPERF_MODE_H */
