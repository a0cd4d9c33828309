/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps a roster up to date. A container's files can come and go between two snapshots,
 * so a thread reads them as they come. It sleeps while no runtime writes.
 */
#ifndef CGPERF_NAMES_FOLLOW_H
#define CGPERF_NAMES_FOLLOW_H

#include <pthread.h>

#include "names/runtime.h"

struct follower {
	struct runtimes runtimes;
	pthread_mutex_t lock;	/* held by whoever uses the rest, the roster's version aside */
	int error;		/* why some files are not followed, or 0 */

	/* private: */
	int inotify, stop;
	pthread_t thread;
	bool running;
	struct awaited *awaited;
	size_t nr_awaited;
};

/* Reads the system's files, and if @follow is set, goes on doing so. */
void follower_start(struct follower *follower, bool follow);
void follower_stop(struct follower *follower);

/* The rest need the lock. This adds a user's own runtimes, unless they have been added. */
void follower_add_user(struct follower *follower, u32 uid);
/* Takes in the changes that the thread has not got to yet. */
void follower_catch_up(struct follower *follower);
/* Goes through every directory again, which renews the entries that are still there. */
void follower_scan(struct follower *follower);

#endif
