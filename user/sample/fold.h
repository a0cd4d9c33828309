/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the kernel's records into a profile, one at a time and in order. */
#ifndef CGPERF_SAMPLE_FOLD_H
#define CGPERF_SAMPLE_FOLD_H

#include "profile/profile.h"
#include "sample/cgroups.h"
#include "sample/sampler.h"
#include "symbols/kernel.h"
#include "symbols/process.h"

struct folder {
	const struct sampler *sampler;
	struct profile profile;
	struct stacks stacks;
	struct intern streams;	/* path and stack; numbered as in profile.streams */
	struct cgroup_follower cgroups;
	struct processes processes;
	struct kernel_symbols kernel;
};

/* This is a record_handler, and @data is the struct folder. */
void fold_record(const struct perf_event_header *record, void *data);
void folder_free(struct folder *folder);

#endif
