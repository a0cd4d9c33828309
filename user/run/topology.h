/* SPDX-License-Identifier: GPL-2.0 */
/* A place is a set of CPUs, such as a core or a socket, that gets a row of its own. */
#ifndef CGPERF_RUN_TOPOLOGY_H
#define CGPERF_RUN_TOPOLOGY_H

#include "util/parse.h"

enum split {
	SPLIT_NONE,
	SPLIT_THREAD,
	/* These are splits into places. */
	SPLIT_CPU,
	SPLIT_CORE,
	SPLIT_CLUSTER,
	SPLIT_DIE,
	SPLIT_SOCKET,
	SPLIT_NODE,
};

struct place {
	u64 key;
	u32 nr_cpus;
	char label[40];		/* as perf has it: "CPU2", "S0-D0-C1" */
};

struct topology {
	enum split split;
	struct place *places;	/* by key */
	size_t nr_places;
	u64 *keys;		/* by CPU; 0 until it has a place */
};

/* Finds the places of @cpus, or of all online CPUs if it is empty. Returns -1 after a message. */
int topology_load(struct topology *topology, const struct cpu_list *cpus);
void topology_free(struct topology *topology);

/* Returns the key of a CPU's place. A CPU that has newly come online gets its place now. */
u64 topology_key(struct topology *topology, u32 cpu);

#endif
