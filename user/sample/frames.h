/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a sample's call chain, or its branch records, into a stack of frames. */
#ifndef CGPERF_SAMPLE_FRAMES_H
#define CGPERF_SAMPLE_FRAMES_H

#include "process/resolver.h"
#include "sample/records.h"

/* In both, @frames has room for STACK_MAX_DEPTH, and @process is NULL if it is unknown. */
struct stack calls_stack(struct resolver *resolver, struct process *process,
			 const struct sample *sample, u32 *frames);
/* @cycles gets those of one pass through the branches, or 0 if the hardware gave none. */
struct stack branches_stack(struct resolver *resolver, struct process *process,
			    const struct sample *sample, u32 *frames, u64 *cycles);

#endif
