// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "process/mappings.h"
#include "process/proc.h"

/* The index of the first mapping that ends above @address. */
static size_t index_at(const struct mappings *mappings, u64 address)
{
	size_t first = 0;

	for (size_t left = mappings->count; left;) {
		size_t half = left / 2;

		if (mappings->all[first + half].end > address) {
			left = half;
		} else {
			first += half + 1;
			left -= half + 1;
		}
	}
	return first;
}

/* Puts a copy of the part of @from between @start and @end, if there is one, at @index. */
static void insert_part(struct mappings *mappings, size_t index, struct mapping from,
			u64 start, u64 end)
{
	if (start >= end)
		return;
	mappings->all = xgrow(mappings->all, mappings->count, sizeof(from));

	struct mapping *slot = &mappings->all[index];

	memmove(slot + 1, slot, (mappings->count++ - index) * sizeof(*slot));
	*slot = from;
	slot->start = start;
	slot->end = end;
	slot->offset += start - from.start;
	slot->path = xstrdup(from.path);
}

void mappings_add(struct mappings *mappings, const struct mapping *new)
{
	size_t i = index_at(mappings, new->start);

	while (i < mappings->count && mappings->all[i].start < new->end) {
		struct mapping *slot = &mappings->all[i];
		struct mapping old = *slot;

		memmove(slot, slot + 1, (--mappings->count - i) * sizeof(*slot));
		insert_part(mappings, i, old, new->end, old.end);
		insert_part(mappings, i, old, old.start, new->start);
		free(old.path);
		i = index_at(mappings, new->start);
	}
	insert_part(mappings, i, *new, new->start, new->end);
}

static void add_line(void *mappings, char *line)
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
	mappings_add(mappings, &mapping);
}

int mappings_read(struct mappings *mappings, int process)
{
	return proc_read_lines(process, "maps", add_line, mappings);
}

struct mapping *mappings_find(const struct mappings *mappings, u64 address)
{
	size_t index = index_at(mappings, address);

	if (index == mappings->count || mappings->all[index].start > address)
		return NULL;
	return &mappings->all[index];
}

void mappings_free(struct mappings *mappings)
{
	for (size_t i = 0; i < mappings->count; i++)
		free(mappings->all[i].path);
	free(mappings->all);
	*mappings = (struct mappings){};
}
