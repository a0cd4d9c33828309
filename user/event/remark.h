/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A remark is a warning about events or metrics. It waits until the command knows in which
 * form to print warnings, or at the latest until the program ends.
 */
#ifndef CGPERF_EVENT_REMARK_H
#define CGPERF_EVENT_REMARK_H

#include "util/util.h"

/* Remarks beyond this many are only counted. */
#define REMARK_MAX	200

/* A text that has been remarked before is dropped. */
void remark(const char *format, ...) __printf(1, 2);
/* Prints those that wait. */
void remarks_print(void);

#endif
