// SPDX-License-Identifier: GPL-2.0
/* This is compiled but never linked, and "odd unlinked" runs it as it is. */
#include "hot.h"

void unlinked_loop(long turns);

void unlinked_loop(long turns)
{
	asm volatile(COUNT_DOWN : "+r"(turns) : : "cc");
}
