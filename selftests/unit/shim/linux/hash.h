/* SPDX-License-Identifier: GPL-2.0 */
#include <kernel.h>

/* Any odd multiplier scatters well enough for the tests. */
#define hash_32(value, bits)	((u32)((value) * 2654435761u) >> (32 - (bits)))
