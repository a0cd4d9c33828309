// SPDX-License-Identifier: GPL-2.0
#include "sample/records.h"

struct sample_record {
	struct perf_event_header header;
	__s32 pid;
	__s32 tid;
	u64 time;
	u64 rest[];
};

u64 record_time(const struct perf_event_header *record)
{
	if (record->type == PERF_RECORD_SAMPLE)
		return ((const struct sample_record *)record)->time;
	return ((const u64 *)record)[record->size / sizeof(u64) - 1];
}

struct sample record_sample(const struct perf_event_header *record, u64 sample_type)
{
	const struct sample_record *start = (const void *)record;
	const u64 *field = start->rest;
	struct sample sample = {
		.mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK,
		.pid = start->pid,
		.time = start->time,
		.hits = 1,
	};

	if (sample_type & PERF_SAMPLE_PERIOD)
		sample.hits = *field++ ?: 1;
	if (sample_type & PERF_SAMPLE_CALLCHAIN) {
		sample.depth = *field++;
		sample.addresses = field;
		field += sample.depth;
	}
	if (sample_type & PERF_SAMPLE_BRANCH_STACK) {
		sample.branch_count = *field++;
		sample.branches = (const void *)field;
		field = (const void *)(sample.branches + sample.branch_count);
	}
	sample.cgroup = *field;
	return sample;
}
