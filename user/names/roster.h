/* SPDX-License-Identifier: GPL-2.0 */
/* The roster remembers what the runtimes' files have said of each container and pod. */
#ifndef CGPERF_NAMES_ROSTER_H
#define CGPERF_NAMES_ROSTER_H

#include <stdatomic.h>

#include "util/util.h"

/* A container's id is this many hex digits. People, and cut file names, give fewer. */
#define ID_LENGTH	64
#define SHORT_ID_LENGTH	12

/* A longer value is taken for damage. */
#define NAME_MAX_BYTES	1024

enum name_field {
	NAME_CONTAINER,		/* or a virtual machine */
	NAME_POD,
	NAME_NAMESPACE,
	NAME_IMAGE,
	NAME_UNIT,
	NAME_FIELDS
};

/* An owner is the user whose files named a container, or this for a pod. */
#define OWNER_KUBELET	((u32)-1)

struct roster_entry {
	u32 owner;
	u32 length;
	char id[ID_LENGTH + 1];		/* a container's id, or a pod's UID */
	bool complete;			/* no other file will add to it */
	bool read_running;		/* Docker's file said that it was running */
	char *fields[NAME_UNIT];	/* safe text, or NULL */
	struct source *renamer;		/* whose file may come to give another name */
	u64 checked_at;			/* when a cgroup last had that name checked, or 0 */
	u64 age;			/* the roster's, when a file last had the entry */
};

/* The start of an id picks one of this many search trees, which keeps them shallow. A prime. */
#define ROSTER_TREES	4093

/* A zeroed roster is empty. */
struct roster {
	void *trees[ROSTER_TREES];
	struct roster_entry **entries;
	size_t count;
	size_t added;		/* in this age */
	u64 age;
	atomic_ullong version;	/* rises with every change of a name */
};

/* An id also matches one that it begins with. @length is from SHORT_ID_LENGTH to ID_LENGTH. */
struct roster_entry *roster_find(const struct roster *roster, u32 owner, const char *id,
				 size_t length);
/* Finds or makes an entry, and renews its age. */
struct roster_entry *roster_add(struct roster *roster, u32 owner, const char *id, size_t length);
/* Takes raw bytes. A name that is NULL, empty or too long changes nothing. */
void roster_set(struct roster *roster, struct roster_entry *entry, enum name_field field,
		const char *name);

/* Drops the entries that no file has had in this age, and begins the next. */
void roster_grow_older(struct roster *roster);
void roster_free(struct roster *roster);

/* Whether @text begins with a whole id. */
bool is_id(const char *text);

#endif
