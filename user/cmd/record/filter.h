/* SPDX-License-Identifier: GPL-2.0 */
/* The value of --branch-filter, which means what it does to perf record. */
#ifndef CGPERF_RECORD_FILTER_H
#define CGPERF_RECORD_FILTER_H

#include "util/util.h"

/* Gives PERF_SAMPLE_BRANCH_* bits. Returns -1 after a message. */
int branch_filter_parse(const char *text, u64 *filter);
/* Returns the one spelling that a profile stores, which the caller frees. */
char *branch_filter_text(u64 filter);

#endif
