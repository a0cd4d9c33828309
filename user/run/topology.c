// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "event/sysfs.h"
#include "run/topology.h"

#define ID_BITS		20

/* An id that the machine does not give is 0. */
static u32 read_id(u32 cpu, const char *name)
{
	u64 id = 0;

	if (!sysfs_read_u64(&id, SYSFS_CPUS "/cpu%u/topology/%s", cpu, name))
		return 0;
	return id % (1 << ID_BITS);
}

static u32 read_node(u32 cpu)
{
	glob_t links = sysfs_glob(SYSFS_CPUS "/cpu%u/node[0-9]*", cpu);
	u64 node = 0;

	if (links.gl_pathc)
		parse_u64(strrchr(links.gl_pathv[0], '/') + strlen("/node"), 10, &node);
	globfree(&links);
	return node;
}

static struct place locate(enum split split, u32 cpu)
{
	struct place place = {};
	u32 socket = 0, die = 0, id = 0;

	if (split != SPLIT_CPU && split != SPLIT_NODE)
		socket = read_id(cpu, "physical_package_id");
	if (split == SPLIT_CORE || split == SPLIT_CLUSTER || split == SPLIT_DIE)
		die = read_id(cpu, "die_id");

	switch (split) {
	case SPLIT_CORE:
		id = read_id(cpu, "core_id");
		snprintf(place.label, sizeof(place.label), "S%u-D%u-C%u", socket, die, id);
		break;
	case SPLIT_CLUSTER:
		id = read_id(cpu, "cluster_id");
		snprintf(place.label, sizeof(place.label), "S%u-D%u-CLS%u", socket, die, id);
		break;
	case SPLIT_DIE:
		snprintf(place.label, sizeof(place.label), "S%u-D%u", socket, die);
		break;
	case SPLIT_SOCKET:
		snprintf(place.label, sizeof(place.label), "S%u", socket);
		break;
	case SPLIT_NODE:
		id = read_node(cpu);
		snprintf(place.label, sizeof(place.label), "N%u", id);
		break;
	default:
		id = cpu;
		snprintf(place.label, sizeof(place.label), "CPU%u", id);
	}
	place.key = 1 + ((u64)socket << 2 * ID_BITS | (u64)die << ID_BITS | id);
	return place;
}

u64 topology_key(struct topology *topology, u32 cpu)
{
	if (topology->keys[cpu])
		return topology->keys[cpu];

	struct place place = locate(topology->split, cpu);
	size_t at = topology->nr_places;

	while (at && topology->places[at - 1].key >= place.key)
		at--;
	if (at == topology->nr_places || topology->places[at].key != place.key) {
		(void)APPEND(topology->places, topology->nr_places);
		memmove(&topology->places[at + 1], &topology->places[at],
			(topology->nr_places - 1 - at) * sizeof(place));
		topology->places[at] = place;
	}
	topology->places[at].nr_cpus++;
	topology->keys[cpu] = place.key;
	return place.key;
}

int topology_load(struct topology *topology, const struct cpu_list *cpus)
{
	struct cpu_list online = {};

	if (topology->split < SPLIT_CPU)
		return 0;
	if (!cpus->count) {
		if (system_cpus("online", &online))
			return -1;
		cpus = &online;
	}
	topology->keys = xcalloc(CPU_LIMIT, sizeof(*topology->keys));
	for (size_t i = 0; i < cpus->count; i++)
		topology_key(topology, cpus->cpus[i]);
	free(online.cpus);
	return 0;
}

void topology_free(struct topology *topology)
{
	free(topology->places);
	free(topology->keys);
}
