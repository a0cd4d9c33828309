/* SPDX-License-Identifier: GPL-2.0 */
/* A workload is the command that sets the length of a run. A signal can cut it short. */
#ifndef CGPERF_UTIL_WORKLOAD_H
#define CGPERF_UTIL_WORKLOAD_H

#include <signal.h>
#include <sys/types.h>

#include "util/util.h"

#define NO_DEADLINE	(~0ULL)

struct workload {
	char **command;		/* may be NULL */
	pid_t pid;		/* 0 unless it has still to be waited for */
	int channel;		/* to the child, until it runs the command */
	int status;		/* as a shell would give it */
	int signal;		/* that told us to stop, or 0 */
	bool terminated;	/* by us */
	sigset_t awaited, original;
};

enum wakeup {
	WAKEUP_DEADLINE,
	WAKEUP_EXIT,
	WAKEUP_SIGNAL,
};

/* Blocks the signals, so that from now on only workload_wait() sees them. */
void workload_init(struct workload *workload, char **command);

/* The fork comes before counting starts, and the exec after. Both return -1 after a message. */
int workload_fork(struct workload *workload);
int workload_exec(struct workload *workload);

/* @deadline is by monotonic_ns(). */
enum wakeup workload_wait(struct workload *workload, u64 deadline);

/* The next deadline. A slow reader makes one interval longer, and no burst of short ones. */
static inline u64 interval_end(u64 start, u64 period)
{
	return start + ((monotonic_ns() - start) / period + 1) * period;
}

/* Sends SIGTERM if the command still runs, then waits for its end or for another signal. */
void workload_terminate(struct workload *workload);

/* What to exit with afterwards: the command's status, or 0 if there was none. */
int workload_exit_status(const struct workload *workload);

#endif
