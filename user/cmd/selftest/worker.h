/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A worker is a child process, alone in a new cgroup, that does a known amount of
 * work when it is asked to. A call that fails returns -1 after one line on stderr.
 */
#ifndef CGPERF_SELFTEST_WORKER_H
#define CGPERF_SELFTEST_WORKER_H

#include <sys/types.h>

#include "util/util.h"

enum work {
	WORK_FAULTS,
	WORK_INSTRUCTIONS,	/* in user mode */
};

/* All zeros is a worker that has not started. */
struct worker {
	char *dir;		/* of its cgroup */
	u64 cgroup;
	pid_t pid;
	int channel;
};

/* @pid may be 0, for the caller. */
int keep_to_cpu(pid_t pid, u32 cpu);

/* The new cgroup is below the caller's own. Call worker_stop() even after a failure. */
int worker_start(struct worker *worker, u32 cpu);
int worker_stop(struct worker *worker);

/* Waits until the work is done. It fails at once if the signalfd @signals has a signal. */
int worker_run(const struct worker *worker, enum work work, u64 amount, int signals);

#endif
