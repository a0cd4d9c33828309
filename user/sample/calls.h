/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a sample's call chain into a stack of frames. */
#ifndef CGPERF_SAMPLE_CALLS_H
#define CGPERF_SAMPLE_CALLS_H

#include "process/resolver.h"
#include "sample/records.h"

/* @frames has room for STACK_MAX_DEPTH. */
struct stack calls_stack(struct resolver *resolver, struct process *process,
			 const struct sample *sample, u32 *frames);

#endif
