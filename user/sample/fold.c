// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "sample/branches.h"
#include "sample/calls.h"
#include "sample/fold.h"

/* The kernel gives the machine's first pid namespace this fixed number. */
#define FIRST_PID_NAMESPACE	0xeffffffc

void folder_init(struct folder *folder, const struct perf_event_attr *attr, u64 max_streams)
{
	struct stat info;

	folder->attr = *attr;
	folder->profile.branches = attr->branch_sample_type;
	folder->streams.limit = max_streams;
	folder->namer = namer_new(true);
	folder->resolver.stacks = &folder->profile.stacks;
	if (folder->profile.branches)
		folder->resolver.processes.objects.detail = DETAIL_LINES;
	if (attr->sample_stack_user)
		folder->resolver.processes.objects.detail = DETAIL_CFI;
	folder->has_outside = !stat("/proc/self/ns/pid", &info) && info.st_ino != FIRST_PID_NAMESPACE;
}

static const char *process_name(const struct folder *folder, const struct process *process,
				const struct sample *sample)
{
	if (process && *process->name)
		return process->name;
	return sample->pid || folder->has_outside ? PROFILE_UNKNOWN : "[idle]";
}

static void add_sample(struct folder *folder, const struct sample *sample, struct cgroup *cgroup)
{
	struct resolver *resolver = &folder->resolver;
	struct profile *profile = &folder->profile;
	struct process *process = sample->pid > 0 ? processes_get(&resolver->processes, sample->pid) :
						    NULL;
	struct named_sample entry = { .path = profile_path(profile, cgroup), .hits = sample->hits };
	u32 frames[STACK_MAX_DEPTH];

	resolver->time = sample->time;
	if (streams_have_room(&folder->streams, profile))
		entry.stack = profile->branches ?
			      branches_stack(resolver, process, sample, frames, &entry.cycles) :
			      calls_stack(resolver, process, sample, frames);
	entry.process = process_name(folder, process, sample);
	folder->outsiders += !sample->pid && sample->mode == PERF_RECORD_MISC_USER;
	streams_add(&folder->streams, profile, &entry);
}

static void fold_sample(struct folder *folder, const struct perf_event_header *record)
{
	struct sample sample = record_sample(record, &folder->attr);
	struct cgroup *cgroup = cgroup_follower_find(&folder->cgroups, sample.cgroup, sample.time);

	if (!cgroup)
		folder->profile.unnamed++;
	else if (path_in_tree(cgroup->path, folder->profile.tree))
		add_sample(folder, &sample, cgroup);
}

static void fold_mmap(struct processes *processes, const struct mmap_record *record)
{
	if (record->pid > 0)
		mappings_add(&processes_get(processes, record->pid)->mappings, &(struct mapping){
			.start = record->start,
			.end = record->start + record->length,
			.offset = record->offset,
			.device = makedev(record->major, record->minor),
			.inode = record->inode,
			.generation = record->generation,
			.time = record_time(&record->header),
			.path = (char *)record->path,
		});
}

static void fold_fork(struct processes *processes, const struct fork_record *record)
{
	if (record->pid > 0 && record->pid == record->tid)
		processes_fork(processes, record->pid, record->parent, record_time(&record->header));
}

static void fold_comm(struct processes *processes, const struct comm_record *record)
{
	if (record->pid <= 0 || record->pid != record->tid)
		return;
	if (record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
		processes_exec(processes, record->pid, record_time(&record->header));
	processes_rename(processes, record->pid, record->name);
}

static void fold_cgroup(struct folder *folder, const struct cgroup_record *record)
{
	cgroup_follower_add(&folder->cgroups, record->id, record->path);
}

static void fold_ksymbol(struct folder *folder, const struct ksymbol_record *record)
{
	bool freed = record->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;

	if (record->type == PERF_RECORD_KSYMBOL_TYPE_BPF)
		kernel_symbols_announce(&folder->resolver.kernel, freed ? NULL : record->name,
					record->start, record->length);
}

void fold_record(const struct perf_event_header *record, void *data)
{
	struct folder *folder = data;
	struct processes *processes = &folder->resolver.processes;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		fold_sample(folder, record);
		break;
	case PERF_RECORD_MMAP2:
		fold_mmap(processes, (const void *)record);
		break;
	case PERF_RECORD_FORK:
		fold_fork(processes, (const void *)record);
		break;
	case PERF_RECORD_COMM:
		fold_comm(processes, (const void *)record);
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
		processes_distrust(processes);
		break;
	}
}

void folder_name_cgroups(struct folder *folder)
{
	struct profile *profile = &folder->profile;

	for (size_t i = 0; i < profile->cgroup_count; i++)
		names_update(&profile->cgroups[i].names, folder->namer, intern_key(&profile->paths, i));
	namer_warn(folder->namer);
	namer_tidy(folder->namer);
}

void folder_restart(struct folder *folder)
{
	struct profile next = {
		.tree = xstrdup(folder->profile.tree),
		.branches = folder->profile.branches,
	};

	profile_free(&folder->profile);
	folder->profile = next;
	folder->outsiders = 0;
	streams_free(&folder->streams);
	cgroup_follower_clear(&folder->cgroups);
	resolver_forget_frames(&folder->resolver);
}

void folder_free(struct folder *folder)
{
	namer_free(folder->namer);
	resolver_free(&folder->resolver);
	cgroup_follower_close(&folder->cgroups);
	streams_free(&folder->streams);
	profile_free(&folder->profile);
}
