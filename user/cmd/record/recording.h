/* SPDX-License-Identifier: GPL-2.0 */
/* The state of cgperf record, and how it becomes a file. */
#ifndef CGPERF_RECORD_RECORDING_H
#define CGPERF_RECORD_RECORDING_H

#include "cmd/record/options.h"
#include "cmd/record/series.h"
#include "sample/fold.h"
#include "util/workload.h"

struct recording {
	struct record_options options;
	struct sampler sampler;
	struct folder folder;
	struct workload workload;
	struct file_series series;
	bool advised;

	/* These are as they were when the profile began. */
	u64 began;		/* by monotonic_ns() */
	struct sampler_totals totals;
	u64 busy;		/* the machine's CPU time, in ns */
};

/* The profile began at @began, by monotonic_ns(). */
void recording_begin(struct recording *recording, u64 began);
/* Completes the profile, which ended at @ended, and writes it. Returns -1 after a message. */
int recording_save(struct recording *recording, u64 ended, const char *file);

#endif
