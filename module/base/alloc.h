/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_ALLOC_H
#define CGPERF_ALLOC_H

#include <linux/slab.h>

int cgperf_alloc_init(void);
void cgperf_alloc_exit(void);
void *cgperf_zalloc(size_t size, gfp_t gfp);
void cgperf_free(void *memory, size_t size);

#endif /* CGPERF_ALLOC_H */
