/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_CREDIT_H
#define CGPERF_CREDIT_H

#include "cpu/slot.h"

bool cgperf_credit_owner(const struct cgperf_table *table, const struct cgperf_owner *owner);
void cgperf_spill(struct cgperf_table *table, const struct cgperf_owner *owner);
void cgperf_credit_spills(struct cgperf_ledger *ledger, unsigned int side);

#endif /* CGPERF_CREDIT_H */
