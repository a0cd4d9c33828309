/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_HELD_H
#define CGPERF_HELD_H

#include "cpu/cpu.h"

/* If so, no held counter may be read before cgperf_check_held(). */
static __always_inline bool cgperf_core_has_moved(const struct cgperf_cpu *cpu)
{
	return *cpu->stamp.now != cpu->stamp.known;
}

void cgperf_watch_held(struct cgperf_cpu *cpu);
void cgperf_hold(struct cgperf_cpu *cpu, struct cgperf_counter *counter);
void cgperf_let_go_of(struct cgperf_cpu *cpu, void *set);
void cgperf_check_held(struct cgperf_cpu *cpu);
void cgperf_note_capacity(struct cgperf_placement *place);
void cgperf_lower_capacity(struct cgperf_placement *place);

#endif /* CGPERF_HELD_H */
