/* SPDX-License-Identifier: GPL-2.0 */
/* Decides which cgroups or threads top shows, in what order, and under what names. */
#ifndef CGPERF_TOP_LINES_H
#define CGPERF_TOP_LINES_H

#include "cmd/top/columns.h"

enum idle_lines {
	IDLE_SHOWN,
	IDLE_HIDDEN,
	IDLE_GIVE_WAY,		/* they are hidden while they would push a busy one off the screen */
};

/* These are the settings that the keys change. */
struct arrangement {
	size_t sort;		/* a column, or their number for the name */
	bool reversed;
	bool flat;
	enum scope scope;
	enum idle_lines idle;
	u64 depth;		/* levels to show below the tree's root */
	char filter[128];
};

struct line {
	struct node *node;
	const struct part *part;
	bool has_children;

	/* private: */
	double key;
	size_t index, parent;	/* in the run's order */
	bool wanted;
};

/* A zeroed list is empty. The lines are valid until the run's next run_ack(). */
struct lines {
	const struct run *run;
	const struct columns *columns;
	const struct arrangement *arrangement;
	struct line *all;
	size_t count;
	bool hides_idle;
	size_t total;		/* live cgroups or threads, shown or not */
};

/*
 * Builds a line for each thread if the run is split by thread, and else for each cgroup.
 * The screen has room for @page of them.
 */
void lines_build(struct lines *lines, const struct run *run, const struct columns *columns,
		 const struct arrangement *arrangement, size_t page);

struct source line_source(const struct lines *lines, const struct line *line);
/* Returns the name as safe text, indented if it is in a tree. The caller frees it. */
char *line_name(const struct lines *lines, const struct line *line);
const char *lines_heading(const struct lines *lines);

#endif
