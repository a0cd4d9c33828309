/* SPDX-License-Identifier: GPL-2.0 */
/* libpfm4 4.13 gives a few events other codes than perf's and Intel's files do. */
#ifndef CGPERF_EVENT_ERRATA_H
#define CGPERF_EVENT_ERRATA_H

#include "event/event.h"

/*
 * Gives @event perf's code, with a remark, if libpfm4 has it wrong. @full is libpfm4's own
 * spelling of @typed, as in "spr::UOPS_RETIRED:MS:e=0:i=0".
 */
void errata_apply(const char *typed, const char *full, struct event *event);

#endif
