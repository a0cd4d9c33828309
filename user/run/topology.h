/* SPDX-License-Identifier: GPL-2.0 */
/* Places: the sets of CPUs, such as cores or sockets, that counts are split into. */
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

/* Places @cpus, or the online ones if it is empty. Returns -1 after a message. */
int topology_load(struct topology *topology, const struct cpu_list *cpus);
void topology_free(struct topology *topology);

/* The key of a CPU's place. One that has come online since is placed now. */
u64 topology_key(struct topology *topology, u32 cpu);

#endif
