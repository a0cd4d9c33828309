/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_TOP_H
#define CGPERF_TOP_H

#include "cmd/top/lines.h"
#include "run/watch.h"

/* Where the cursor is. It follows its cgroup or thread as the order changes. */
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
	size_t page;		/* lines that fit */
};

/* top.c */
void top_rebuild(struct top *top);
/* What the lines are, in a few words, to be freed. */
char *top_summary(const struct top *top);

/* terminal.c: false if stdout cannot show a live view. */
bool terminal_open(void);
void terminal_close(void);
/* The last message since the last dismissal, as safe text, to be freed; or NULL. */
char *terminal_last_message(void);
void terminal_dismiss_message(void);

/* screen.c */
void screen_draw(struct top *top);

/* keys.c: returns false to quit. */
bool keys_take(struct top *top);
extern const char *const keys_help[];

/* A first frame comes this soon, whatever the interval. */
#define TOP_FIRST_NS	(250 * NSEC_PER_MSEC)

#endif
