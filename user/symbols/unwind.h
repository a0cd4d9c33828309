/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds a thread's callers, one at a time. libdw could walk the stack too, but it would keep
 * every file of every process mapped, and work each frame's rule out again for each sample.
 */
#ifndef CGPERF_SYMBOLS_UNWIND_H
#define CGPERF_SYMBOLS_UNWIND_H

#include "symbols/object.h"
#include "symbols/thread.h"

struct unwinder {
	struct thread thread;
	bool has_called;	/* its pc is a return address, and not where it was stopped */
};

enum unwind_result {
	UNWIND_CALLER,		/* the unwinder is now at the caller */
	UNWIND_ENTRY,		/* this is where the thread began */
	UNWIND_LOST,
};

/* Returns the registers to sample, as perf_event_attr.sample_regs_user has them. */
u64 unwind_register_mask(void);
/* @regs are those of a sample. @stack was copied from its stack pointer up. */
void unwind_start(struct unwinder *unwinder, const u64 *regs, const void *stack, u64 size);
/* Returns an address inside the instruction that is running, or that made the call. */
u64 unwind_address(const struct unwinder *unwinder);
/* That address is at @offset in @object. */
enum unwind_result unwind_step(struct unwinder *unwinder, struct object *object, u64 offset);

#endif
