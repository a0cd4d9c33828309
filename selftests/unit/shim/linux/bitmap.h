/* SPDX-License-Identifier: GPL-2.0 */
/* Bitmaps whose size is a whole number of words. */
#ifndef SHIM_BITMAP_H
#define SHIM_BITMAP_H

#include <kernel.h>
#include <string.h>

#define DECLARE_BITMAP(name, bits)	unsigned long name[(bits) / 64]

static inline bool test_bit(unsigned int bit, const unsigned long *map)
{
	return map[bit / 64] >> bit % 64 & 1;
}

static inline void __set_bit(unsigned int bit, unsigned long *map)
{
	map[bit / 64] |= 1UL << bit % 64;
}

static inline void bitmap_zero(unsigned long *map, unsigned int bits)
{
	memset(map, 0, bits / 8);
}

static inline void bitmap_copy(unsigned long *to, const unsigned long *from, unsigned int bits)
{
	memcpy(to, from, bits / 8);
}

static inline unsigned int bitmap_weight(const unsigned long *map, unsigned int bits)
{
	unsigned int weight = 0;

	for (unsigned int i = 0; i < bits / 64; i++)
		weight += __builtin_popcountl(map[i]);
	return weight;
}

/* Returns whether any bit of the result is set. */
static inline bool combine(unsigned long *to, const unsigned long *a, const unsigned long *b,
			   unsigned int bits, char operation)
{
	for (unsigned int i = 0; i < bits / 64; i++)
		to[i] = operation == '|' ? a[i] | b[i] : a[i] & (operation == '&' ? b[i] : ~b[i]);
	return bitmap_weight(to, bits);
}

#define bitmap_or(to, a, b, bits)	combine(to, a, b, bits, '|')
#define bitmap_and(to, a, b, bits)	combine(to, a, b, bits, '&')
#define bitmap_andnot(to, a, b, bits)	combine(to, a, b, bits, '-')

#endif
