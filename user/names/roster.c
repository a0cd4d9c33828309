// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "names/roster.h"

bool is_id(const char *text)
{
	u8 wrong = 0;

	if (strnlen(text, ID_LENGTH) < ID_LENGTH)
		return false;
	/* With no branch in it, the compiler makes this a few vector instructions. */
	for (size_t i = 0; i < ID_LENGTH; i++)
		wrong |= ((u8)(text[i] - '0') > 9) & ((u8)(text[i] - 'a') > 5);
	return !wrong;
}

static size_t tree_of(const char *id)
{
	u64 start;

	memcpy(&start, id, sizeof(start));
	return start % ROSTER_TREES;
}

static int compare_entries(const void *left, const void *right)
{
	const struct roster_entry *a = left, *b = right;

	if (a->owner != b->owner)
		return COMPARE(a->owner, b->owner);
	return memcmp(a->id, b->id, MIN(a->length, b->length));
}

struct roster_entry *roster_find(const struct roster *roster, u32 owner, const char *id,
				 size_t length)
{
	struct roster_entry key = { .owner = owner, .length = length };

	memcpy(key.id, id, length);

	struct roster_entry **found = tfind(&key, &roster->trees[tree_of(id)], compare_entries);

	return found ? *found : NULL;
}

struct roster_entry *roster_add(struct roster *roster, u32 owner, const char *id, size_t length)
{
	struct roster_entry key = { .owner = owner, .length = length };

	memcpy(key.id, id, length);

	void **tree = &roster->trees[tree_of(id)];
	struct roster_entry **slot = xcheck(tsearch(&key, tree, compare_entries));

	if (*slot == &key) {
		*slot = memcpy(xmalloc(sizeof(key)), &key, sizeof(key));
		*APPEND(roster->entries, roster->count) = *slot;
		roster->added++;
	}
	(*slot)->age = roster->age;
	return *slot;
}

void roster_set(struct roster *roster, struct roster_entry *entry, enum name_field field,
		const char *name)
{
	char **known = &entry->fields[field];

	if (!name || !*name || strlen(name) > NAME_MAX_BYTES || (*known && !strcmp(*known, name)))
		return;
	free(*known);
	*known = text_safe(name);
	roster->version++;
}

static void free_entry(void *data)
{
	struct roster_entry *entry = data;

	for (size_t i = 0; i < ARRAY_SIZE(entry->fields); i++)
		free(entry->fields[i]);
	free(entry);
}

void roster_grow_older(struct roster *roster)
{
	size_t kept = 0;

	for (size_t i = 0; i < roster->count; i++) {
		struct roster_entry *entry = roster->entries[i];

		if (entry->age == roster->age) {
			roster->entries[kept++] = entry;
			continue;
		}
		tdelete(entry, &roster->trees[tree_of(entry->id)], compare_entries);
		free_entry(entry);
	}
	roster->count = kept;
	roster->added = 0;
	roster->age++;
}

void roster_free(struct roster *roster)
{
	for (size_t i = 0; i < ROSTER_TREES; i++)
		tdestroy(roster->trees[i], free_entry);
	free(roster->entries);
}
