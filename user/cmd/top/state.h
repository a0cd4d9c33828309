/* SPDX-License-Identifier: GPL-2.0 */
/* The state of top, which both the live view and the plain snapshots show. */
#ifndef CGPERF_TOP_STATE_H
#define CGPERF_TOP_STATE_H

#include "cmd/top/lines.h"
#include "run/watch.h"

/* The cursor follows its cgroup or thread as the order changes. */
struct cursor {
	size_t line, first_shown;
	u64 id, key;		/* of that line's node and part */
};

struct top {
	struct watch watch;
	struct columns columns;
	struct arrangement arrangement;
	u64 period;		/* in ns */
	u64 nr_intervals;	/* after which to quit; 0 is never */
	u64 intervals;		/* so far */
	u64 next_read;
	struct lines lines;

	/* The rest is for the live view. */
	struct run *threads;	/* of the cgroup that has been opened, or NULL */
	struct cursor cursor, tree_cursor;
	bool typing, helping;
	u64 blaming;		/* the id of the cgroup whose neighbours are shown, or 0 */
	size_t page;		/* lines that fit */
};

/* Builds the lines anew, and keeps the cursor on its cgroup or thread. */
void top_rebuild(struct top *top);
/* Returns a few words on what the lines show, which the caller frees. */
char *top_summary(const struct top *top);

#endif
