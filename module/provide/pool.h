/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_POOL_H
#define CGPERF_POOL_H

#include "provide/multiplex.h"

bool cgperf_pool_make(struct cgperf_move *move);
void cgperf_pool_open(struct cgperf_cpu *cpu);

#endif /* CGPERF_POOL_H */
