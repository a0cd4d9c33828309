/* SPDX-License-Identifier: GPL-2.0 */
/* The little of the kernel that the module's scheduling policy uses, for the host. */
#ifndef SHIM_KERNEL_H
#define SHIM_KERNEL_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define BUILD_BUG_ON(wrong)	_Static_assert(!(wrong), #wrong)

struct kernfs_node {
	u64 id;
	struct kernfs_node *parent;
};

/* In place of the module's compat.h. */
#define CGPERF_COMPAT_H
#define cgperf_kn_parent(kn)	((kn)->parent)

#endif
