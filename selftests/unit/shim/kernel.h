/* SPDX-License-Identifier: GPL-2.0 */
/* The little of the kernel that the module's scheduling policy uses, for the host. */
#ifndef SHIM_KERNEL_H
#define SHIM_KERNEL_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <errno.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define BUILD_BUG_ON(wrong)	_Static_assert(!(wrong), #wrong)

#define U8_MAX			UINT8_MAX
#define U64_MAX			UINT64_MAX
#define hweight8		__builtin_popcount
#define swap(a, b)		do { typeof(a) was_a = (a); (a) = (b); (b) = was_a; } while (0)

/* The tests' CPU masks are one word, and they neither run out of memory nor sleep. */
#define gfp_t			int
#define atomic64_t		u64
#define cpumask_size()		sizeof(long)
#define kvmalloc(size, gfp)	((void)(gfp), malloc(size))
#define kvzalloc(size, gfp)	((void)(gfp), calloc(1, size))
#define kvfree			free
#define cond_resched()

static inline unsigned long gcd(unsigned long a, unsigned long b)
{
	return b ? gcd(b, a % b) : a;
}

struct kernfs_node {
	u64 id;
	struct kernfs_node *parent;
};

/* In place of the module's compat.h. */
#define CGPERF_COMPAT_H
#define cgperf_kn_parent(kn)	((kn)->parent)

#endif
