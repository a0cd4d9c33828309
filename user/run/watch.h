/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A watch counts one tree of cgroups until a signal comes. top, serve and delays use it.
 * A call that fails returns -1 or NULL after one line on stderr.
 */
#ifndef CGPERF_RUN_WATCH_H
#define CGPERF_RUN_WATCH_H

#include "cgroup/mount.h"
#include "run/run.h"

/* What runs all day may take this much of a CPU whose reads trap. */
#define WATCH_MAX_OVERHEAD	(CGPERF_WHOLE_CPU / 100)

enum watch_waits {
	WAITS_NONE,
	WAITS_IF_KEPT,			/* a kernel that keeps none is no error */
	WAITS_NEEDED,
};

/* A zeroed watch is empty. */
struct watch {
	struct event_list events;
	const char *typed;		/* after --tree, or NULL for the root */
	struct cpu_list cpus;		/* empty for every CPU */
	u32 max_overhead;		/* as for run_limit_overhead() */
	u64 interval_ns;		/* as for run_expect_reads(); or 0 */
	enum watch_waits waits;
	bool favours_first;		/* see run_favour_first() */
	bool with_names;
	struct namer *namer;
	struct cgroup_mount mount;
	char *path;			/* canonical */
	struct run *run;
};

/* These take the arguments of -e and --tree. */
int watch_add_events(struct watch *watch, const char *text);
int watch_set_tree(struct watch *watch, const char *typed);
/* Adds a command's default events. Their first hardware group, for IPC, is favoured. */
int watch_add_defaults(struct watch *watch, const char *text);
/* Adds runqueue-wait, which must stay the last event. Runs then explain waits, but not threads'. */
int watch_add_waits(struct watch *watch, enum watch_waits waits);

/* Sets @run, or replaces it. It is an error if the machine has none of the events. */
int watch_start(struct watch *watch, enum split split);
/* Whether the tree, which was removed, has been made again: at its path, or under its name. */
bool watch_tree_is_back(const struct watch *watch);
/* Starts another run of the same events, which the caller frees. */
struct run *watch_also(const struct watch *watch, u64 id, const char *path, enum split split);
/* Warns of those among the first @count events that the machine lacks. */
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
