/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A target is a cgroup that the user named, or the whole system. A node holds the counts
 * of one cgroup in a target: as a whole, and in parts, one for each thread or set of CPUs.
 */
#ifndef CGPERF_RUN_NODE_H
#define CGPERF_RUN_NODE_H

#include "names/names.h"
#include "run/layout.h"
#include "run/topology.h"
#include "run/waits.h"

/* This says whether a count includes descendants. Outside a tree, both scopes do. */
enum scope {
	SCOPE_INCLUSIVE,
	SCOPE_OWN,
	SCOPES
};

enum span {
	SPAN_TOTAL,		/* since the start; never falls */
	SPAN_INTERVAL,		/* since the last run_mark() or run_ack() */
};

struct view {
	enum scope scope;
	enum span span;
};

/* The count is not scaled. The times are in ns, summed over CPUs. */
struct reading {
	u64 count, enabled, running;
	/* The part of those that is the idle task's. Only the root cgroup has any. */
	u64 idle_count, idle_enabled, idle_running;
};

struct target {
	struct node *root;
	struct layout *layout;
	bool tree;
};

struct thread {
	u64 serial;
	u32 tid;
	char *name;		/* the latest, as safe text */
	bool gone;
};

/* These are the keys of parts that belong to no one CPU or thread. They sort last. */
#define PART_IDLE	(~0ULL - 3)	/* the idle task */
#define PART_HIDDEN	(~0ULL - 2)	/* threads outside the caller's pid namespace */
#define PART_EXITED	(~0ULL - 1)	/* threads and cgroups that were forgotten */
#define PART_OVERFLOW	(~0ULL)		/* not split, as a limit was passed */

struct part {
	u64 key;		/* a place's key, a thread's serial, or PART_* */
	struct thread *thread;	/* or NULL. A thread's part has only SCOPE_OWN. */
	void *data;		/* for the caller; it is freed with the part */
	u64 *values;
	u64 *idle;		/* the idle task's part: as it is now, then at the mark */
	void *rows;		/* a tree of the module's rows that add up to its own counts */
	struct gap *gaps;	/* for estimate.c, by event; or NULL */
};

/*
 * The last two are made-up children, named [overflow] and [removed], whose id is
 * 0. They are there once they hold counts, so that the own counts of a tree's
 * nodes always add up to its root's inclusive count. Over an interval, [removed]
 * has only what arrived after its cgroups' last rows.
 */
enum node_kind {
	NODE_CGROUP,
	NODE_OVERFLOW,
	NODE_REMOVED,
};

struct node {
	u64 id;			/* first, since it is the key of the run's tree */
	enum node_kind kind;
	char *path;		/* safe text; outside a tree, the label that was typed */
	char *raw_path;		/* in a tree, the bytes of a @path that had to be escaped; or NULL */
	const char *name;	/* in a tree, the last part of @path */
	struct names *names;	/* NULL unless the run uses names */
	const struct target *target;
	struct node *parent;
	u32 depth;		/* below the target's root */
	bool gone;		/* removed: these are its last counts */
	bool retired;		/* a target's root that was gone at a run_ack() */
	bool changed;		/* if not, all its counts over SPAN_INTERVAL are zero */
	bool unchosen;		/* not of the pods that the run is for; see run_choose_pods() */
	bool collapsed;		/* for the caller: its children are not shown */
	struct part whole;
	struct part **parts;	/* by key; one that is absent has counted nothing */
	size_t nr_parts;
	struct waits *waits[SCOPES];	/* over SPAN_INTERVAL, if the run explains waits; or NULL */

	/* private: */
	struct node **children;
	size_t nr_children;
	struct node *made_up[NODE_REMOVED + 1];
	void *part_tree;
	struct stalls *stalls;	/* for stalls.c; or NULL */
	struct family *families;	/* for estimate.c, by event; or NULL */
	char *real_path;	/* outside a tree, the canonical path; or NULL */
	struct node *same_cgroup;	/* outside a tree, the next target with this @id */
	bool children_unsorted, parts_unsorted;
};

static inline const struct names *node_names(const struct node *node)
{
	static const struct names none;

	return node->names ?: &none;
}

/* These are what people are shown: in a list, and below the node's parent in a tree. */
static inline const char *node_title(const struct node *node)
{
	return node_names(node)->title ?: node->path;
}

static inline const char *node_brief(const struct node *node)
{
	return node_names(node)->brief ?: node->name;
}

/* Whether the node's target asked for the event, supported or not. */
bool node_has_event(const struct node *node, size_t event);

/* Whether the node has a child that is not made up. */
bool node_has_cgroups(const struct node *node);

/* Returns NULL if the node has no such part. */
struct part *node_find_part(const struct node *node, u64 key);

/* Returns zeros if @part is NULL, or if the event is not counted here. */
struct reading node_read(const struct node *node, const struct part *part, size_t event,
			 struct view view);

/* Whether any time or count is above zero. @part may be NULL. */
bool node_active(const struct node *node, const struct part *part, struct view view);

/* Adds the neighbours that the node's waits were behind. Its inclusive waits do not list them. */
void node_sum_neighbours(const struct node *node, enum scope scope, struct waits *sum);

/* Returns a label such as "[overflow]" for a PART_* key, and NULL for any other. */
const char *part_label(u64 key);

/* Is false if the cgroup ran but never had a counter. A cgroup that did not run has counted 0. */
static inline bool reading_counted(struct reading reading)
{
	return reading.running || !reading.enabled;
}

/* Scales the count to all its time. A sum of such intervals is biased; see run/estimate.h. */
u64 reading_scaled(struct reading reading);

void reading_add(struct reading *sum, struct reading reading);

/* The rest builds and updates the tree, and is used only within run/. */

/* The node takes over @path, which is safe text. */
struct node *node_new(const struct target *target, struct node *parent, u64 id, char *path);
void thread_free(void *thread);
/* Frees the node, but not its children. */
void node_free(struct node *node);
/* Both find what is asked for, or make it. */
struct part *node_part(struct node *node, u64 key);
struct node *node_made_up(struct node *parent, enum node_kind kind);
/* Adds what the row has gained to @part, which may be the whole, and to all that includes it. */
void node_take_row(struct node *node, struct part *part, const struct reply_row *row,
		   enum split split);
void node_take_waits(struct node *node, const struct reply_waits *reply);
void node_sort(struct node *node);
void node_mark(struct node *node);
/*
 * After node_mark(), these take away the counts of what is gone, which the next
 * snapshot brings back in another row. Their marks move to that row's part.
 */
void node_fold_threads(struct node *node);
void node_fold(struct node *node, struct node *ancestor, enum split split);

#endif
