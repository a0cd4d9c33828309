/* SPDX-License-Identifier: GPL-2.0 */
/* Writes call stacks in the format of Go's pprof, which is one gzipped protocol buffer. */
#ifndef CGPERF_PROFILE_PPROF_H
#define CGPERF_PROFILE_PPROF_H

#include <stdio.h>

#include "profile/view.h"

/* Writes the streams of @top and its descendants. Returns -1, with errno, on failure. */
int pprof_write(FILE *file, const struct profile_view *view, const struct view_cgroup *top);

#endif
