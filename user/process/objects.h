/* SPDX-License-Identifier: GPL-2.0 */
/* The objects that are in use. Copies of one build, as in many containers, are one object. */
#ifndef CGPERF_PROCESS_OBJECTS_H
#define CGPERF_PROCESS_OBJECTS_H

#include "elf/object.h"
#include "process/origin.h"

/* A zeroed set is empty. */
struct objects {
	enum object_detail detail;
	struct kept_object **all;
	size_t count;
	void *known_files;	/* for tsearch(): the object last found at each inode */
	size_t unread;		/* files that could not be opened, since the last warning */
	char *first_unread;	/* the first such file, and why it was not read */
};

/* Returns the object behind @mapping. @pids are as for origin_open(). */
struct object *objects_get(struct objects *objects, const struct mapping *mapping,
			   const pid_t *pids, size_t pid_count);

/* A sweep frees the objects that have not been got or kept since several sweeps ago. */
void objects_keep(struct object *object);
void objects_sweep(struct objects *objects);

/* Call this before using another table of stacks. */
void objects_forget_frames(struct objects *objects);
/* Warns of files that were sampled but could not be opened. */
void objects_warn(struct objects *objects);
void objects_free(struct objects *objects);

#endif
