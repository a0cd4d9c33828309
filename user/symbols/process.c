// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <search.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "symbols/process.h"
#include "util/parse.h"

/* How far up to look for a living process that can see an ended one's files. */
#define MAX_LINEAGE	8

struct process {
	pid_t pid;
	pid_t parent;		/* 0 if it is older than the recording */
	bool known;		/* the mappings can be trusted */
	bool ended;
	struct mapping *mappings;	/* by address; they do not overlap */
	size_t count;
};

static int by_pid(const void *a, const void *b)
{
	return COMPARE(((const struct process *)a)->pid, ((const struct process *)b)->pid);
}

static struct process *find(struct processes *table, pid_t pid)
{
	struct process **node = tfind(&(struct process){ .pid = pid }, &table->by_pid, by_pid);

	return node ? *node : NULL;
}

static struct process *find_or_add(struct processes *table, pid_t pid)
{
	struct process *process = find(table, pid);

	if (!process) {
		process = xcalloc(1, sizeof(*process));
		process->pid = pid;
		xcheck(tsearch(process, &table->by_pid, by_pid));
	}
	return process;
}

static void unmap_all(struct process *process)
{
	for (size_t i = 0; i < process->count; i++)
		free(process->mappings[i].path);
	process->count = 0;
}

static void free_process(void *pointer)
{
	struct process *process = pointer;

	unmap_all(process);
	free(process->mappings);
	free(process);
}

/* The index of the first mapping that ends above @address. */
static size_t index_at(const struct process *process, u64 address)
{
	size_t first = 0;

	for (size_t left = process->count; left;) {
		size_t half = left / 2;

		if (process->mappings[first + half].end > address) {
			left = half;
		} else {
			first += half + 1;
			left -= half + 1;
		}
	}
	return first;
}

/* Puts a copy of the part of @from between @start and @end, if there is one, at @index. */
static void insert_part(struct process *process, size_t index, struct mapping from,
			u64 start, u64 end)
{
	if (start >= end)
		return;
	process->mappings = xgrow(process->mappings, process->count, sizeof(from));

	struct mapping *slot = &process->mappings[index];

	memmove(slot + 1, slot, (process->count++ - index) * sizeof(*slot));
	*slot = from;
	slot->start = start;
	slot->end = end;
	slot->offset += start - from.start;
	slot->path = xstrdup(from.path);
}

static void map(struct process *process, const struct mapping *new)
{
	size_t i = index_at(process, new->start);

	while (i < process->count && process->mappings[i].start < new->end) {
		struct mapping *slot = &process->mappings[i];
		struct mapping old = *slot;

		memmove(slot, slot + 1, (--process->count - i) * sizeof(*slot));
		insert_part(process, i, old, new->end, old.end);
		insert_part(process, i, old, old.start, new->start);
		free(old.path);
		i = index_at(process, new->start);
	}
	insert_part(process, i, *new, new->start, new->end);
}

static void map_line(struct process *process, char *line)
{
	struct mapping mapping = {};
	unsigned int major = 0;
	unsigned int minor = 0;
	int path = 0;

	line[strcspn(line, "\n")] = '\0';
	/* NOLINTNEXTLINE(cert-err34-c): the kernel wrote the numbers */
	if (sscanf(line, "%llx-%llx %*c%*cx%*c %llx %x:%x %llu %n", &mapping.start, &mapping.end,
		   &mapping.offset, &major, &minor, &mapping.inode, &path) != 6)
		return;
	mapping.device = makedev(major, minor);
	mapping.path = line + path;
	map(process, &mapping);
}

/* If the process has ended, whatever we knew of it stands. */
static void read_mappings(struct process *process)
{
	char *path = xasprintf("/proc/%d/maps", process->pid);
	FILE *file = fopen(path, "re");
	char *line = NULL;
	size_t room = 0;

	process->known = true;
	free(path);
	if (!file)
		return;
	while (getline(&line, &room, file) > 0)
		map_line(process, line);
	free(line);
	fclose(file);
}

static struct process *get(struct processes *table, pid_t pid)
{
	struct process *process = find_or_add(table, pid);

	if (!process->known)
		read_mappings(process);
	return process;
}

void processes_scan(struct processes *table)
{
	DIR *dir = opendir("/proc");
	u64 pid = 0;

	if (!dir)
		return;
	for (struct dirent *entry; (entry = readdir(dir));)
		if (parse_u64(entry->d_name, 10, &pid))
			get(table, pid);
	closedir(dir);
}

static void distrust(const void *node, VISIT visit, int depth)
{
	(*(struct process *const *)node)->known = false;
}

void processes_distrust(struct processes *table)
{
	twalk(table->by_pid, distrust);
}

struct sweep {
	struct process **ended;
	size_t count;
};

/* Samples come after a process's exit record, and threads outlive their leader: so ask. */
static void check_ended(const void *node, VISIT visit, void *data)
{
	struct process *process = *(struct process *const *)node;
	struct sweep *sweep = data;

	if (visit != postorder && visit != leaf)
		return;
	if (process->ended)
		*APPEND(sweep->ended, sweep->count) = process;
	else
		process->ended = kill(process->pid, 0) && errno == ESRCH;
}

void processes_sweep(struct processes *table)
{
	struct sweep sweep = {};

	twalk_r(table->by_pid, check_ended, &sweep);
	for (size_t i = 0; i < sweep.count; i++) {
		tdelete(sweep.ended[i], &table->by_pid, by_pid);
		free_process(sweep.ended[i]);
	}
	free(sweep.ended);
}

void processes_fork(struct processes *table, pid_t pid, pid_t parent)
{
	struct process *child = find_or_add(table, pid);

	unmap_all(child);
	child->parent = parent;
	child->ended = false;
	/* A parent outside our pid namespace is 0. */
	child->known = parent > 0;
	if (!child->known)
		return;

	const struct process *from = get(table, parent);

	for (size_t i = 0; i < from->count; i++)
		map(child, &from->mappings[i]);
}

void processes_exec(struct processes *table, pid_t pid)
{
	struct process *process = find_or_add(table, pid);

	unmap_all(process);
	process->known = true;
}

void processes_map(struct processes *table, pid_t pid, const struct mapping *mapping)
{
	map(get(table, pid), mapping);
}

static struct object *find_object(struct processes *table, const struct process *process,
				  const struct mapping *mapping)
{
	pid_t lineage[MAX_LINEAGE] = { process->pid };
	size_t count = 1;

	while (process && process->parent > 0 && count < ARRAY_SIZE(lineage)) {
		lineage[count++] = process->parent;
		process = find(table, process->parent);
	}
	return objects_get(&table->objects, mapping, lineage, count);
}

u32 processes_frame(struct processes *table, pid_t pid, u64 address, struct stacks *stacks)
{
	struct process *process = get(table, pid);
	size_t index = index_at(process, address);

	if (index == process->count || process->mappings[index].start > address)
		return INTERN_NONE;

	struct mapping *mapping = &process->mappings[index];

	if (!mapping->object)
		mapping->object = find_object(table, process, mapping);

	/* Memory without a file has no offsets, so its addresses serve; but not the vDSO's. */
	bool anonymous = !mapping->inode && strcmp(mapping->path, "[vdso]");

	return object_frame(mapping->object,
			    anonymous ? address : address - mapping->start + mapping->offset, stacks);
}

void processes_free(struct processes *table)
{
	tdestroy(table->by_pid, free_process);
	objects_free(&table->objects);
}
