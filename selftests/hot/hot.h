/* SPDX-License-Identifier: GPL-2.0 */
#ifndef HOT_H
#define HOT_H

#ifdef __aarch64__
#define COUNT_DOWN	"1: subs %0, %0, #1; b.ne 1b"
#else
#define COUNT_DOWN	"1: dec %0; jnz 1b"
#endif

/* A macro, so that the time is its user's. The call makes sure of a stack frame. */
#define BURN(millions) ({						\
	long turns = (millions) * 500000L;				\
									\
	asm volatile(COUNT_DOWN : "+r"(turns) : : "cc");		\
	getpagesize();							\
})

void library(long millions);

#endif
