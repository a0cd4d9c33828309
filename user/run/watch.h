/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What top and serve share: one tree of cgroups, counted until a signal comes.
 * A call that fails returns -1 or NULL after one line on stderr.
 */
#ifndef CGPERF_RUN_WATCH_H
#define CGPERF_RUN_WATCH_H

#include "cgroup/mount.h"
#include "run/run.h"

/* All zeros is an empty one. */
struct watch {
	struct event_list events;
	const char *typed;		/* after --tree, or NULL for the root */
	struct cgroup_mount mount;
	char *path;			/* canonical */
	struct run *run;
};

/* For -e and --tree. */
int watch_add_events(struct watch *watch, const char *text);
int watch_set_tree(struct watch *watch, const char *typed);

/* Sets @run, or replaces it. It is an error if the machine has none of the events. */
int watch_start(struct watch *watch, enum split split);
/* One more run of the same events, for the caller to free. */
struct run *watch_also(const struct watch *watch, u64 id, const char *path, enum split split);
/* Names those of the first @count events that the machine lacks. */
void watch_warn_unsupported(const struct watch *watch, size_t count);
void watch_free(struct watch *watch);

/* From now on SIGINT, SIGTERM, SIGHUP and SIGWINCH arrive only in watch_wait(). */
void watch_catch_signals(void);
/*
 * Waits for input on @fd, which may be -1, or for @deadline by monotonic_ns().
 * Returns false if it is time to quit.
 */
bool watch_wait(int fd, u64 deadline);

#endif
