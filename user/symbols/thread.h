/* SPDX-License-Identifier: GPL-2.0 */
/* A thread's registers and a copy of its stack, and DWARF expressions that read them. */
#ifndef CGPERF_SYMBOLS_THREAD_H
#define CGPERF_SYMBOLS_THREAD_H

#include "symbols/cfi.h"

struct thread {
	u64 regs[CFI_REGISTERS];
	u32 known;		/* a bit for each of @regs */
	u64 pc;
	const u8 *stack;
	u64 stack_start;	/* the address that it was copied from */
	u64 stack_size;
};

/* Each returns false if the value is not in the copy, or depends on an unknown register. */
bool thread_register(const struct thread *thread, u64 reg, u64 *value);
bool thread_memory(const struct thread *thread, u64 address, u64 *value);
bool thread_cfa(const struct thread *thread, const struct cfi_recipe *recipe, u64 *cfa);
bool thread_saved(const struct thread *thread, const struct cfi_recipe *recipe, u64 cfa, u64 *value);

#endif
