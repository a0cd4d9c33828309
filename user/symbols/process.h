/* SPDX-License-Identifier: GPL-2.0 */
/* Tracks what each process had mapped at the time of the record that is being handled. */
#ifndef CGPERF_SYMBOLS_PROCESS_H
#define CGPERF_SYMBOLS_PROCESS_H

#include "symbols/object.h"

/* A zeroed table is empty. */
struct processes {
	void *by_pid;		/* for tsearch() */
	struct objects objects;
};

/* Learns of the processes that exist already. */
void processes_scan(struct processes *table);
/* Call this when records were lost. Each process is then read again from /proc when needed. */
void processes_distrust(struct processes *table);
/* Forgets the processes that had already ended at the last call. */
void processes_sweep(struct processes *table);

void processes_fork(struct processes *table, pid_t pid, pid_t parent);
void processes_exec(struct processes *table, pid_t pid);
/* Copies @mapping, which replaces whatever it overlaps. */
void processes_map(struct processes *table, pid_t pid, const struct mapping *mapping);

/* Returns the frame for an address in @pid, or INTERN_NONE if it has no code there. */
u32 processes_frame(struct processes *table, pid_t pid, u64 address, struct stacks *stacks);

void processes_free(struct processes *table);

#endif
