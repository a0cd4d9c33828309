/* SPDX-License-Identifier: GPL-2.0 */
/* The state of top, which both the live view and the plain snapshots show. */
#ifndef CGPERF_TOP_H
#define CGPERF_TOP_H

#include "cmd/top/lines.h"
#include "run/watch.h"

/* The first counts are shown this soon, whatever the interval. */
#define TOP_FIRST_NS	(250 * NSEC_PER_MSEC)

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

/* The live view: terminal.c, screen.c and keys.c. */

/* Takes over the terminal. Returns false if stdout cannot show a live view. */
bool terminal_open(void);
void terminal_close(void);
/* Returns the last message that is not yet dismissed, as safe text to be freed; or NULL. */
char *terminal_last_message(void);
void terminal_dismiss_message(void);

void screen_draw(struct top *top);

/* Handles the keys that have been pressed. Returns false if it is time to quit. */
bool keys_take(struct top *top);
extern const char *const keys_help[];

#endif
