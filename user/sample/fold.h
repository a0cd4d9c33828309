/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the kernel's records into a profile, one at a time and in order. */
#ifndef CGPERF_SAMPLE_FOLD_H
#define CGPERF_SAMPLE_FOLD_H

#include "process/resolver.h"
#include "sample/cgroups.h"
#include "sample/records.h"
#include "sample/streams.h"

struct folder {
	struct perf_event_attr attr;
	struct profile profile;
	struct stream_index streams;
	struct cgroup_follower cgroups;
	struct namer *namer;
	struct resolver resolver;
	u64 outsiders;		/* samples of user code outside our pid namespace */
	bool has_outside;	/* our pid namespace is not the machine's first */
};

/* The folder starts zeroed. @attr is that of the event. */
void folder_init(struct folder *folder, const struct perf_event_attr *attr, u64 max_streams);
/* This is a record_handler, and @data is the struct folder. */
void fold_record(const struct perf_event_header *record, void *data);
/* Gives the sampled cgroups their names. Call it often, since names come late and do not last. */
void folder_name_cgroups(struct folder *folder);
/* Drops the profile, and begins an empty one. */
void folder_restart(struct folder *folder);
void folder_free(struct folder *folder);

#endif
