/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who delays whom. A run of delays counts the waits for a CPU of every cgroup that the
 * caller can see, since any of them may be the neighbour. It knows only SPAN_INTERVAL.
 */
#ifndef CGPERF_RUN_DELAYS_H
#define CGPERF_RUN_DELAYS_H

#include "cgroup/mount.h"
#include "run/run.h"

#define BEHIND_IDLE		"[idle]"
#define BEHIND_THROTTLED	"[throttled]"
#define BEHIND_OTHER		"[other]"

/* A part of a cgroup's wait, and who had the CPU meanwhile. */
struct blame {
	const struct node *node;	/* or NULL, and then @behind is a BEHIND_* label */
	const char *behind;
	u64 time;
};

/* One cgroup's waits. Its pointers hold until the run's next run_ack(). */
struct delays {
	const struct node *node;
	const struct waits *waits;	/* never NULL */
	u64 total;
	/* Worst first, and none of them zero. They add up to @total. */
	struct blame blames[WAITS_MAX_NEIGHBOURS + 3];
	size_t nr_blames;
};

/*
 * Starts such a run. If the module or the kernel cannot count waits, that is an error only
 * if they are @needed, and *@run is NULL. Returns -1 after a message. @cpus and @namer,
 * which may be NULL, must outlive the run.
 */
int delays_start(struct run **run, const struct cgroup_mount *mount, const struct cpu_list *cpus,
		 struct namer *namer, bool needed);

/* What people are shown for it. */
static inline const char *blame_title(const struct blame *blame)
{
	return blame->node ? node_title(blame->node) : blame->behind;
}

/* The run's node for a cgroup that another run has found; NULL if it has none. */
const struct node *delays_node(const struct run *run, u64 cgroup_id);

u64 delays_total(const struct node *node, enum scope scope);

/* All but the worst @max_neighbours cgroups go to BEHIND_OTHER. */
void delays_get(struct delays *delays, const struct run *run, const struct node *node,
		enum scope scope, size_t max_neighbours);

#endif
