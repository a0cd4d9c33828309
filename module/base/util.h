/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_UTIL_H
#define CGPERF_UTIL_H

#include <linux/rbtree.h>

static inline int cgperf_compare(u64 a, u64 b)
{
	return a < b ? -1 : a > b;
}

/* For structures whose rb_node is called "link". */
#define cgperf_rb_for_each(pos, root) \
	for ((pos) = rb_entry_safe(rb_first(root), typeof(*(pos)), link); (pos); \
	     (pos) = rb_entry_safe(rb_next(&(pos)->link), typeof(*(pos)), link))

#endif /* CGPERF_UTIL_H */
