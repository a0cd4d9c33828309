/* SPDX-License-Identifier: GPL-2.0 */
/* The model of a CPU, as perf's files write it: GenuineIntel-6-55-4, or an Arm MIDR. */
#ifndef CGPERF_EVENT_CPUID_H
#define CGPERF_EVENT_CPUID_H

#include "util/util.h"

struct cpu_id {
	char text[64];		/* empty if it is unknown */
	bool arm;
};

/* As in perf, PERF_CPUID in the environment overrides it. */
struct cpu_id cpu_id_read(u32 cpu);

/*
 * On x86 @pattern is an extended regular expression, which may leave out the stepping.
 * On Arm it is a MIDR, which also stands for the later revisions.
 */
bool cpu_id_matches(const struct cpu_id *id, const char *pattern);

#endif
