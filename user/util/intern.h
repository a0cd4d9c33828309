/* SPDX-License-Identifier: GPL-2.0 */
/* A set of byte strings, numbered from 0 in the order in which they were first seen. */
#ifndef CGPERF_UTIL_INTERN_H
#define CGPERF_UTIL_INTERN_H

#include "util/util.h"

#define INTERN_NONE	((u32)-1)

/* All zeros is an empty set. */
struct intern {
	u32 count;
	struct intern_key *keys;
	struct intern_slot *slots;
	size_t slot_count;
	char *bytes;
	size_t bytes_used;
	size_t bytes_room;
};

/* Both return the key's number. A new key's number is the count before the call. */
u32 intern_add(struct intern *set, const void *key, size_t size);
u32 intern_add_text(struct intern *set, const char *text);
/* Returns the key's number, or INTERN_NONE if it is not in the set. */
u32 intern_find(const struct intern *set, const void *key, size_t size);

/* Returns the set's own copy of a key, aligned to 8 bytes. Adding a key may move it. */
const void *intern_key(const struct intern *set, u32 number);
size_t intern_size(const struct intern *set, u32 number);

void intern_free(struct intern *set);

#endif
