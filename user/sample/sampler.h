/* SPDX-License-Identifier: GPL-2.0 */
/* A sampler has an event and a ring buffer on each CPU, and merges their records by time. */
#ifndef CGPERF_SAMPLE_SAMPLER_H
#define CGPERF_SAMPLE_SAMPLER_H

#include <linux/perf_event.h>

#include "util/util.h"

/* These are the layouts of the kernel's records, given what the sampler asks for. */
struct sample_record {
	struct perf_event_header header;
	__s32 pid;
	__s32 tid;
	u64 time;
	u64 rest[];		/* see sampler_decode() */
};

struct sample {
	u64 hits;		/* its period if that varies, and otherwise 1 */
	u64 depth;
	const u64 *addresses;	/* innermost first */
	u64 cgroup;
};

struct mmap_record {
	struct perf_event_header header;
	__s32 pid;
	__s32 tid;
	u64 start;
	u64 length;
	u64 offset;
	u32 major;
	u32 minor;
	u64 inode;
	u64 generation;
	u32 protection;
	u32 flags;
	char path[];
};

/* PERF_RECORD_FORK; a PERF_RECORD_COMM begins with @pid too. */
struct task_record {
	struct perf_event_header header;
	__s32 pid;
	__s32 parent;
	__s32 tid;
};

struct cgroup_record {
	struct perf_event_header header;
	u64 id;
	char path[];
};

struct ksymbol_record {
	struct perf_event_header header;
	u64 start;
	u32 length;
	u16 type;
	u16 flags;
	char name[];
};

struct sampler {
	/* The owner sets what to sample and how often; the rest of @attr is the sampler's. */
	struct perf_event_attr attr;
	char *label;
	size_t pages;		/* in each ring; a power of two */

	/* These are complete once the sampler has stopped. */
	u64 lost;
	u64 time_enabled;
	u64 time_running;
	bool evicted;		/* it is pinned, and once found no counter */

	int epoll;		/* wakes when a ring is a quarter full */
	bool started;
	struct ring *rings;
	size_t ring_count;
	struct pending *queue;
	size_t queued;
	u64 serial;
};

/* Whether this machine has the event at all. */
bool sampler_has_event(u32 type, u64 config);

/* Returns -1 after a message. Either way, sampler_close() must follow. */
int sampler_open(struct sampler *sampler);
void sampler_start(struct sampler *sampler);
void sampler_stop(struct sampler *sampler);
/* Takes in CPUs that have come online, or gone and come back. Returns whether there were any. */
bool sampler_follow_cpus(struct sampler *sampler);

typedef void record_handler(const struct perf_event_header *record, void *data);
void sampler_read(struct sampler *sampler, record_handler *handle, void *data);
struct sample sampler_decode(const struct sampler *sampler, const struct sample_record *record);

void sampler_close(struct sampler *sampler);

#endif
