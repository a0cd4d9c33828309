// SPDX-License-Identifier: GPL-2.0
#include <sys/sysmacros.h>

#include "sample/fold.h"

static u32 placeholder(struct folder *folder, const char *name)
{
	return stacks_add_frame(&folder->stacks, (struct frame){ name, "", 0 });
}

static u32 resolve(struct folder *folder, pid_t pid, u64 context, u64 address)
{
	if (context == PERF_CONTEXT_KERNEL)
		return kernel_symbols_frame(&folder->kernel, address, &folder->stacks);
	/* A task outside our pid namespace is 0, and one that has been reaped -1. */
	if (context == PERF_CONTEXT_USER && pid > 0)
		return processes_frame(&folder->processes, pid, address, &folder->stacks);
	return INTERN_NONE;
}

static const char *empty_stack_name(const struct sample_record *record)
{
	int mode = record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;

	if (mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
		return "[guest]";
	return "[unknown]";
}

static u32 add_stack(struct folder *folder, const struct sample_record *record,
		     const struct sample *sample)
{
	u32 frames[STACK_MAX_DEPTH];
	u32 *const end = frames + ARRAY_SIZE(frames);
	u32 *outermost = end;
	u64 context = 0;
	bool is_caller = false;

	for (u64 i = 0; i < sample->depth && outermost > frames; i++) {
		u64 address = sample->addresses[i];

		if (address >= PERF_CONTEXT_MAX) {
			context = address;
			is_caller = false;
			continue;
		}
		/* A chain of frame pointers may end in a zero. */
		if (!address)
			continue;

		/* After a call that never returns, the return address is in the next function. */
		u32 frame = resolve(folder, record->pid, context, address - is_caller);

		is_caller = true;
		/* Code without frame pointers leaves junk, which must not make each stack new. */
		if (frame == INTERN_NONE) {
			frame = placeholder(folder, "[unknown]");
			if (outermost < end && *outermost == frame)
				continue;
		}
		*--outermost = frame;
	}
	if (outermost == end)
		*--outermost = placeholder(folder, empty_stack_name(record));
	return stacks_add(&folder->stacks, (struct stack){ outermost, end - outermost });
}

static void fold_sample(struct folder *folder, const struct sample_record *record)
{
	struct profile *profile = &folder->profile;
	struct sample sample = sampler_decode(folder->sampler, record);
	struct cgroup *cgroup = cgroup_follower_find(&folder->cgroups, sample.cgroup);

	if (!cgroup) {
		profile->unnamed++;
		return;
	}
	if (!path_in_tree(cgroup->path, profile->tree))
		return;

	u32 key[] = { profile_path(profile, cgroup), add_stack(folder, record, &sample) };
	u32 number = intern_add(&folder->streams, key, sizeof(key));

	if (number == profile->stream_count)
		*APPEND(profile->streams, profile->stream_count) =
			(struct stream){ .path = key[0], .stack = key[1] };
	profile->streams[number].samples++;
	profile->streams[number].hits += sample.hits;
	profile->samples++;
}

static void fold_mmap(struct folder *folder, const struct mmap_record *record)
{
	if (record->pid > 0)
		processes_map(&folder->processes, record->pid, &(struct mapping){
			.start = record->start,
			.end = record->start + record->length,
			.offset = record->offset,
			.device = makedev(record->major, record->minor),
			.inode = record->inode,
			.path = (char *)record->path,
		});
}

static void fold_task(struct folder *folder, const struct task_record *record)
{
	if (record->pid <= 0)
		return;
	if (record->header.type == PERF_RECORD_FORK && record->pid == record->tid)
		processes_fork(&folder->processes, record->pid, record->parent);
	if (record->header.type == PERF_RECORD_COMM &&
	    record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
		processes_exec(&folder->processes, record->pid);
}

static void fold_cgroup(struct folder *folder, const struct cgroup_record *record)
{
	cgroup_follower_add(&folder->cgroups, record->id, record->path);
}

static void fold_ksymbol(struct folder *folder, const struct ksymbol_record *record)
{
	bool freed = record->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;

	if (record->type == PERF_RECORD_KSYMBOL_TYPE_BPF)
		kernel_symbols_announce(&folder->kernel, freed ? NULL : record->name, record->start,
					record->length);
}

void fold_record(const struct perf_event_header *record, void *data)
{
	struct folder *folder = data;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		fold_sample(folder, (const void *)record);
		break;
	case PERF_RECORD_MMAP2:
		fold_mmap(folder, (const void *)record);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_COMM:
		fold_task(folder, (const void *)record);
		break;
	case PERF_RECORD_CGROUP:
		fold_cgroup(folder, (const void *)record);
		break;
	case PERF_RECORD_KSYMBOL:
		fold_ksymbol(folder, (const void *)record);
		break;
	case PERF_RECORD_THROTTLE:
		folder->profile.throttled++;
		break;
	case PERF_RECORD_LOST:
		processes_distrust(&folder->processes);
		break;
	}
}

void folder_free(struct folder *folder)
{
	kernel_symbols_free(&folder->kernel);
	processes_free(&folder->processes);
	cgroup_follower_close(&folder->cgroups);
	intern_free(&folder->streams);
	profile_free(&folder->profile);
	stacks_free(&folder->stacks);
}
