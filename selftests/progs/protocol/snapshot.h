/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SNAPSHOT_H
#define SNAPSHOT_H

#include "client.h"

#define MAX_VALUES	64
#define ANY_CGROUP	UINT64_MAX

/* Where a group's numbers are, from the start of its values. */
enum { ENABLED, RUNNING, COUNTS };

struct row {
	struct row_key {
		uint64_t target, cgroup, kind, cpu, thread;
	} key;
	uint64_t values[MAX_VALUES];
};

struct snapshot {
	uint64_t seq, elapsed;
	uint64_t overflows;		/* of all three limits */
	uint64_t advance[CGPERF_MAX_EVENTS];
	size_t nr_cgroups, nr_gone, nr_rows;
	struct row *rows;		/* sorted, once all have come */

	int last_type;
	uint64_t last_cgroup;
};

void read_snapshot(const struct nlattr *attr, void *snapshot);
int finish_snapshot(struct nl_sock *sock, struct snapshot *snapshot);
int take_snapshot(struct nl_sock *sock, struct snapshot *snapshot);
void clear_snapshot(struct snapshot *snapshot);
const struct row *find_row(const struct snapshot *snapshot, const struct row *like);
uint64_t sum_rows(const struct snapshot *snapshot, uint64_t cgroup, size_t value);
uint64_t faults_of(struct nl_sock *sock, uint64_t cgroup);
void check_counts(struct nl_sock *sock, const char *cgroup);

#endif
