/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_SPILL_H
#define CGPERF_SPILL_H

#include "cpu/table.h"

int cgperf_spills_make(struct cgperf_tree *tree, gfp_t gfp);
void cgperf_spills_free(struct cgperf_tree *tree);
void cgperf_spill(struct cgperf_table *table, const struct cgperf_owner *owner);
void cgperf_spills_credit(const struct cgperf_table *table);

#endif /* CGPERF_SPILL_H */
