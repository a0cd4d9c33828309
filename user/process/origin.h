/* SPDX-License-Identifier: GPL-2.0 */
/* Opens the very file that a process has mapped, in whatever root, and even if it is deleted. */
#ifndef CGPERF_PROCESS_ORIGIN_H
#define CGPERF_PROCESS_ORIGIN_H

#include <sys/stat.h>

#include "util/util.h"

/* A mapping is one range of a process's executable memory. */
struct mapping {
	u64 start;
	u64 end;
	u64 offset;		/* of @start in the file */
	u64 device;
	u64 inode;		/* 0 if there is no file */
	u64 generation;		/* of the inode; 0 if unknown, like the next */
	u64 time;		/* when it was made, by monotonic_ns() */
	char *path;		/* as that process sees it */
	struct object *object;	/* NULL until it is first sampled */
};

/* An open file, and the root under which it was found. */
struct origin {
	int fd;
	int root;
	struct stat info;
};

/*
 * The file is sought through each of @pids: the process that mapped it, then others that may
 * share its root. Returns 0, or -errno for why the first of them did not lead to it.
 */
int origin_open(struct origin *origin, const struct mapping *mapping, const pid_t *pids,
		size_t pid_count);
void origin_close(struct origin *origin);

#endif
