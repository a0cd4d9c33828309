/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A run is one session with the module, and the tree of counts that its snapshots
 * keep up to date. stat, top and serve are all this loop:
 *
 *	run = run_new(&events, &cpus, SPLIT_NONE);
 *	run_add_target(run, &(struct target_spec){ id, path, .tree = true });
 *	run_start(run);
 *	for (;;) {
 *		run_read(run);
 *		for (i = 0; i < run->nr_nodes; i++)
 *			node_read(run->nodes[i], &run->nodes[i]->whole, event, view);
 *		run_ack(run);
 *	}
 *	run_free(run);
 *
 * A call that fails returns -1 after one line on stderr.
 */
#ifndef CGPERF_RUN_H
#define CGPERF_RUN_H

#include "run/node.h"

/**
 * struct target_spec - where to count
 * @id: of the cgroup; 0 is the whole system, which cannot be a tree or have threads
 * @path: raw bytes. A tree's must be canonical; any other is only a label.
 * @tree: give each descendant a node, now and later
 * @chosen: which of the run's events to count, in whole groups; NULL for all
 */
struct target_spec {
	u64 id;
	const char *path;
	bool tree;
	const bool *chosen;
};

/**
 * struct run - the state of one run, which commands only read
 * @events: the caller's, which must outlive the run, like @cpus
 * @cpus: where to count; empty for every CPU
 * @split: what a node's parts are
 * @explains_waits: see run_explain_waits()
 * @max_overhead: see run_limit_overhead(); 0 if there is no limit
 * @turn_factor: how many times longer than usual a turn may be; see run_expect_reads()
 * @topology: the keys and labels of those parts, if they are sets of CPUs
 * @targets: in the order given, without trees that lie within another
 * @nr_targets: their number
 * @nodes: target by target; in a tree, parents first and siblings by name
 * @nr_nodes: their number. Both hold from run_read() to run_ack().
 * @header: of the last snapshot; its elapsed is the length of SPAN_TOTAL
 * @marked: the elapsed ns at which SPAN_INTERVAL began
 * @counters: one for each event
 * @pods: see run_choose_pods()
 * @nr_pods: the number of those sets
 */
struct run {
	const struct event_list *events;
	const struct cpu_list *cpus;
	enum split split;
	bool explains_waits;
	u32 max_overhead;
	u32 turn_factor;
	struct topology topology;
	struct target **targets;
	size_t nr_targets;
	struct node **nodes;
	size_t nr_nodes;
	struct reply_header header;
	u64 marked;
	struct counter *counters;
	struct pod_set *pods;
	size_t nr_pods;

	/* private: */
	struct client *client;
	struct target *outside;		/* names the neighbours beyond the tree; or NULL */
	size_t nr_listed;		/* in @nodes, where those of @outside follow the others */
	struct namer *namer;
	size_t nr_named;		/* the nodes that there were at @names_version */
	u64 names_version;
	bool favours_first;
	bool has_gone;			/* a cgroup or thread, since the last run_ack() */
	struct layout **layouts;
	size_t nr_layouts;
	struct target **attached;	/* by the module's number */
	size_t nr_attached;
	void *node_tree;		/* the nodes of cgroups, by id */
	void *thread_tree;
	struct thread **threads;
	size_t nr_threads;
	struct reply_header warned;
	u64 waits_seq, waits_cgroup;	/* of the last waits that were taken */
	struct cpu_time {
		u64 user, system;
	} cpu_time, cpu_time_from[SPAN_INTERVAL + 1];
};

struct run *run_new(const struct event_list *events, const struct cpu_list *cpus,
		    enum split split);
/* Ends the session. @run may be NULL. */
void run_free(struct run *run);

/* Call this before run_attach(). A run's targets are all trees, or none is. */
void run_add_target(struct run *run, const struct target_spec *spec);

/*
 * Has the module say who was waited for; see run/delays.h. The run's one target must be a
 * tree, and its last event runqueue-wait. Any cgroup below the given root can be named as
 * a neighbour. If the kernel keeps no waits, run_attach() clears @explains_waits again.
 */
void run_explain_waits(struct run *run, u64 root_id, const char *root_path);

/*
 * Where reads of counters trap, they may take this many millionths of each CPU. Both 0 and a
 * whole CPU mean no limit. Call this before run_attach().
 */
void run_limit_overhead(struct run *run, u32 max_overhead);

/*
 * The run will be read about this often. If that is seldom, events that take turns may take longer
 * ones, and so fewer timer interrupts. Call this before run_attach().
 */
void run_expect_reads(struct run *run, u64 interval_ns);

/*
 * Has the first group of hardware events count whenever any other does; see struct layout.
 * Call this before run_attach().
 */
void run_favour_first(struct run *run);

/* Outside a tree, gives the cgroup's targets the path by which their names are found. */
void run_set_real_path(struct run *run, u64 id, const char *path);

/* The node of a cgroup, or NULL. Outside a tree, that of its first target. */
struct node *run_find(const struct run *run, u64 id);

/* From now on each snapshot gives the nodes their names. @namer must outlive the run. */
void run_use_names(struct run *run, struct namer *namer);

/*
 * Takes over a set of pods, and leaves @pods zeroed. The run must use names, and its target be
 * the root's tree. Nodes in no such set are then unchosen, and the others' depth is in their pod.
 */
void run_choose_pods(struct run *run, struct pod_set *pods);

/* Connects and attaches. An event that the machine lacks is no error. */
int run_attach(struct run *run);

/* Begins counting. It calls run_attach() first, if the caller has not. */
int run_start(struct run *run);

/* Takes a snapshot. It consumes nothing, so it may be repeated, even after a failure. */
int run_read(struct run *run);

/* Begins the next SPAN_INTERVAL at the last snapshot. */
void run_mark(struct run *run);

/* Calls run_mark(). Tool and module then forget the cgroups and threads that are gone. */
int run_ack(struct run *run);

/* The length of a span in ns. */
u64 run_elapsed(const struct run *run, enum span span);

/* The value of a tool event in ns. User and system time are those of whole CPUs. */
u64 run_tool_time(const struct run *run, enum event_tool tool, enum span span);

/* Whether the last snapshot showed every target's own cgroup as removed. */
bool run_targets_gone(const struct run *run);

/* Warns, once for each, of the limits that have sent counts to an overflow row. */
void run_warn(struct run *run);

/* Warns of what keeps counters from the run on its CPUs, after an event was not counted. */
void run_explain_shortage(const struct run *run);

/* The rest is for snapshot.c. The last does nothing unless an event needs the times. */
void run_index_node(struct run *run, struct node *node);
void run_free_node(struct run *run, struct node *node);
void run_list_nodes(struct run *run);
int run_read_cpu_time(const struct run *run, struct cpu_time *time);

#endif
