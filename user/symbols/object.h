/* SPDX-License-Identifier: GPL-2.0 */
/* An object is a file that processes run. Each is read once, and none is kept open. */
#ifndef CGPERF_SYMBOLS_OBJECT_H
#define CGPERF_SYMBOLS_OBJECT_H

#include <sys/types.h>

#include "symbols/symtab.h"

/* A mapping is one range of a process's executable memory. */
struct mapping {
	u64 start;
	u64 end;
	u64 offset;		/* of @start in the file */
	u64 device;
	u64 inode;
	char *path;		/* as that process sees it */
	struct object *object;	/* NULL until it is first sampled */
};

/* A zeroed set is empty. */
struct objects {
	struct object **all;
	size_t count;
	struct intern places;	/* device, inode and path */
	struct object **latest;	/* by place */
};

/*
 * Returns the object behind @mapping. Its file is sought through each of @pids: the
 * process that mapped it, then others that may share its root.
 */
struct object *objects_get(struct objects *objects, const struct mapping *mapping,
			   const pid_t *pids, size_t pid_count);
u32 object_frame(struct object *object, u64 offset, struct stacks *stacks);
/* Warns of files that were sampled but could not be opened. */
void objects_warn(const struct objects *objects);
void objects_free(struct objects *objects);

#endif
