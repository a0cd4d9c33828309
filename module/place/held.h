/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_HELD_H
#define CGPERF_HELD_H

#include "cpu/cpu.h"

void cgperf_watch_youngest(struct cgperf_cpu *cpu);
void cgperf_hold(struct cgperf_cpu *cpu, struct cgperf_counter *counter);
void cgperf_let_go(struct cgperf_cpu *cpu, struct cgperf_counter *counter);
void cgperf_let_go_of(struct cgperf_cpu *cpu, void *set);
bool cgperf_still_on(struct cgperf_cpu *cpu, struct cgperf_counter *counter);
void cgperf_note_capacity(struct cgperf_cpu *cpu);
struct cgperf_counter *cgperf_watchdog_reserve(const struct cgperf_cpu *cpu);

#endif /* CGPERF_HELD_H */
