// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "util/intern.h"

struct intern_key {
	size_t start;
	size_t size;
};

/* With the hash at hand, probing and growing seldom touch a key. */
struct intern_slot {
	u32 hash;
	u32 number_plus_1;
};

static u64 mix(u64 hash, u64 word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 32;
}

static u32 hash_key(const char *key, size_t size)
{
	u64 hash = size;
	u64 word = 0;

	for (; size >= sizeof(word); size -= sizeof(word), key += sizeof(word)) {
		memcpy(&word, key, sizeof(word));
		hash = mix(hash, word);
	}
	memcpy(&word, key, size);
	return mix(mix(hash, word), 0);
}

/* The slot that holds the key, or the free one in which it belongs. */
static struct intern_slot *probe(const struct intern *set, const void *key, size_t size, u32 hash)
{
	for (size_t i = hash;; i++) {
		struct intern_slot *slot = &set->slots[i & (set->slot_count - 1)];
		u32 number = slot->number_plus_1 - 1;

		if (number == INTERN_NONE)
			return slot;
		if (slot->hash == hash && intern_size(set, number) == size &&
		    !memcmp(intern_key(set, number), key, size))
			return slot;
	}
}

static void grow_slots(struct intern *set)
{
	size_t count = 2 * set->slot_count ?: 64;
	struct intern_slot *slots = xcalloc(count, sizeof(*slots));

	for (size_t i = 0; i < set->slot_count; i++) {
		size_t to = set->slots[i].hash;

		if (!set->slots[i].number_plus_1)
			continue;
		while (slots[to & (count - 1)].number_plus_1)
			to++;
		slots[to & (count - 1)] = set->slots[i];
	}
	free(set->slots);
	set->slots = slots;
	set->slot_count = count;
}

static void store_key(struct intern *set, const void *key, size_t size)
{
	size_t start = (set->bytes_used + 7) & ~7UL;

	if (set->count == INTERN_NONE)
		die("a profile cannot hold more than %u stacks", set->count);
	set->bytes_used = start + size;
	if (set->bytes_used >= set->bytes_room) {
		set->bytes_room = 2 * set->bytes_used + 64;
		set->bytes = xreallocarray(set->bytes, set->bytes_room, 1);
	}
	memcpy(set->bytes + start, key, size);
	*APPEND(set->keys, set->count) = (struct intern_key){ start, size };
}

u32 intern_add(struct intern *set, const void *key, size_t size)
{
	if (set->count >= set->slot_count / 2)
		grow_slots(set);

	u32 hash = hash_key(key, size);
	struct intern_slot *slot = probe(set, key, size, hash);

	if (!slot->number_plus_1) {
		store_key(set, key, size);
		*slot = (struct intern_slot){ hash, set->count };
	}
	return slot->number_plus_1 - 1;
}

u32 intern_find(const struct intern *set, const void *key, size_t size)
{
	return set->count ? probe(set, key, size, hash_key(key, size))->number_plus_1 - 1 : INTERN_NONE;
}

u32 intern_add_text(struct intern *set, const char *text)
{
	return intern_add(set, text, strlen(text) + 1);
}

const void *intern_key(const struct intern *set, u32 number)
{
	return set->bytes + set->keys[number].start;
}

size_t intern_size(const struct intern *set, u32 number)
{
	return set->keys[number].size;
}

void intern_free(struct intern *set)
{
	free(set->keys);
	free(set->slots);
	free(set->bytes);
	*set = (struct intern){};
}
