/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_RUN_INTERNAL_H
#define CGPERF_RUN_INTERNAL_H

#include "run/run.h"

/* Where an event is in a row's values. @count is 0 if it is not there. */
struct column {
	u32 times;
	u32 count;
};

/* A choice of events, and the groups and rows that it makes. Targets share it. */
struct layout {
	bool *chosen;		/* NULL for all */
	struct column *columns;
	size_t width;		/* values in a row */
	u32 *event_ids;
	struct client_group *groups;
	size_t nr_groups;
};

/* cputime.c; it does nothing unless an event needs it. */
int cpu_time_read(const struct run *run, struct cpu_time *time);

/* layout.c */
struct layout *layout_get(struct run *run, const bool *chosen);
/* Once the run's counters are known. */
void layout_build(struct layout *layout, const struct run *run);
void layout_free(struct layout *layout);

/* node.c */
struct node *node_new(const struct target *target, struct node *parent);
/* Not its children. */
void node_free(struct node *node);
/* Finds or makes it. */
struct part *node_part(struct node *node, u64 key);
struct node *node_made_up(struct node *parent, enum node_kind kind);
void node_clear(struct node *node);
void node_add_row(struct node *node, struct part *part, const struct reply_values *values);
/* Children first. */
void node_sum(struct node *node, enum split split);
void node_sort(struct node *node);
void node_mark(struct node *node);
/* After node_mark(), these expect the counts in the row that the module folds them into. */
void node_fold_threads(struct node *node);
void node_fold(struct node *node, struct node *survivor, enum split split);

/* snapshot.c */
void snapshot_list_nodes(struct run *run);
void snapshot_free_thread(void *thread);

#endif
