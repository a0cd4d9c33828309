/* SPDX-License-Identifier: GPL-2.0 */
/* A sample names its task's cgroup in the perf_event controller, which need not be its v2 one. */
#ifndef CGPERF_SAMPLE_CONTROLLER_H
#define CGPERF_SAMPLE_CONTROLLER_H

#include "cgroup/mount.h"

/* Makes sure that the two are the same, or says why not and returns -1. Needs CAP_PERFMON. */
int controller_prepare(const struct cgroup_mount *mount);

#endif
