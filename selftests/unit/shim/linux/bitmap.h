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

static inline bool __test_and_set_bit(unsigned int bit, unsigned long *map)
{
	bool was_set = test_bit(bit, map);

	__set_bit(bit, map);
	return was_set;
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

#endif
