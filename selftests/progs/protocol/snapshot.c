// SPDX-License-Identifier: GPL-2.0
/* Reading a snapshot, and holding it to the order that the protocol promises. */

#include <stdlib.h>
#include <string.h>

#include "snapshot.h"

#define MAX_NESTED	CGPERF_A_ROW_MAX

/* A number of either width; 0 if it is absent. */
static uint64_t number(const struct nlattr *attr)
{
	if (!attr)
		return 0;
	return nla_len(attr) == sizeof(uint32_t) ? nla_get_u32(attr) : nla_get_u64(attr);
}

static void read_header(struct snapshot *snapshot, struct nlattr **field)
{
	check(!snapshot->seq);
	snapshot->seq = number(field[CGPERF_A_HEADER_SEQ]);
	snapshot->elapsed = number(field[CGPERF_A_HEADER_ELAPSED]);
	snapshot->overflows = number(field[CGPERF_A_HEADER_SLOTS_FULL]) +
			      number(field[CGPERF_A_HEADER_NAMES_FULL]) +
			      number(field[CGPERF_A_HEADER_MEMORY_FULL]);
}

static void read_counter(struct snapshot *snapshot, struct nlattr **field)
{
	uint64_t id = number(field[CGPERF_A_COUNTER_EVENT_ID]);

	check(id < CGPERF_MAX_EVENTS);
	snapshot->advance[id] = number(field[CGPERF_A_COUNTER_ADVANCE]);
}

static void read_cgroup(struct snapshot *snapshot, struct nlattr **field)
{
	check(field[CGPERF_A_CGROUP_ID]);
	check(!field[CGPERF_A_CGROUP_PARENT] == !field[CGPERF_A_CGROUP_NAME]);
	snapshot->last_cgroup = number(field[CGPERF_A_CGROUP_ID]);
	snapshot->nr_cgroups++;
	snapshot->nr_gone += !!field[CGPERF_A_CGROUP_GONE];
}

static void read_row(struct snapshot *snapshot, struct nlattr **field)
{
	const struct nlattr *values = field[CGPERF_A_ROW_VALUES];

	if (snapshot->nr_rows % 256 == 0)
		snapshot->rows = reallocarray(snapshot->rows, snapshot->nr_rows + 256,
					      sizeof(struct row));
	check(snapshot->rows && values);

	struct row *row = &snapshot->rows[snapshot->nr_rows++];

	*row = (struct row){ .key = {
		.target = number(field[CGPERF_A_ROW_TARGET]),
		.cgroup = number(field[CGPERF_A_ROW_CGROUP]),
		.kind = number(field[CGPERF_A_ROW_KIND]),
		.cpu = number(field[CGPERF_A_ROW_CPU]),
		.thread = number(field[CGPERF_A_ROW_THREAD]),
	} };
	check(snapshot->nr_cgroups && row->key.cgroup == snapshot->last_cgroup);
	nla_memcpy(row->values, values, sizeof(row->values));
}

void read_snapshot(const struct nlattr *attr, void *data)
{
	struct nlattr *field[MAX_NESTED + 1];
	struct snapshot *snapshot = data;
	int type = nla_type(attr);

	check(!nla_parse_nested(field, MAX_NESTED, (struct nlattr *)attr, NULL));
	/* The nests are numbered in the order of their coming, but cgroups and rows alternate. */
	check(type >= snapshot->last_type || type == CGPERF_A_CGROUP);
	check(type == CGPERF_A_HEADER || snapshot->seq);
	snapshot->last_type = type;

	if (type == CGPERF_A_HEADER)
		read_header(snapshot, field);
	else if (type == CGPERF_A_COUNTER)
		read_counter(snapshot, field);
	else if (type == CGPERF_A_CGROUP)
		read_cgroup(snapshot, field);
	else if (type == CGPERF_A_ROW)
		read_row(snapshot, field);
	else
		check(type == CGPERF_A_THREAD);
}

static int compare_rows(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct row_key));
}

/* Read the rest of one that has been asked for. */
int finish_snapshot(struct nl_sock *sock, struct snapshot *snapshot)
{
	int error = receive_all(sock, read_snapshot, snapshot);

	if (snapshot->nr_rows)
		qsort(snapshot->rows, snapshot->nr_rows, sizeof(struct row), compare_rows);
	for (size_t i = 1; i < snapshot->nr_rows; i++)
		check(compare_rows(&snapshot->rows[i - 1], &snapshot->rows[i]));
	return error;
}

/* @snapshot is all zeros, or holds an earlier one. */
int take_snapshot(struct nl_sock *sock, struct snapshot *snapshot)
{
	clear_snapshot(snapshot);
	return send_request(sock, request(CGPERF_CMD_SNAPSHOT)) ?: finish_snapshot(sock, snapshot);
}

void clear_snapshot(struct snapshot *snapshot)
{
	free(snapshot->rows);
	*snapshot = (struct snapshot){ };
}

const struct row *find_row(const struct snapshot *snapshot, const struct row *like)
{
	if (!snapshot->nr_rows)
		return NULL;
	return bsearch(like, snapshot->rows, snapshot->nr_rows, sizeof(*like), compare_rows);
}

uint64_t sum_rows(const struct snapshot *snapshot, uint64_t cgroup, size_t value)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < snapshot->nr_rows; i++)
		if (cgroup == ANY_CGROUP || snapshot->rows[i].key.cgroup == cgroup)
			sum += snapshot->rows[i].values[value];
	return sum;
}

/* For a session whose first event is page-faults. */
uint64_t faults_of(struct nl_sock *sock, uint64_t cgroup)
{
	struct snapshot snapshot = { };

	succeed(take_snapshot(sock, &snapshot));

	uint64_t faults = sum_rows(&snapshot, cgroup, COUNTS);

	clear_snapshot(&snapshot);
	return faults;
}

/* Such a session is in good order: known work in @cgroup shows in its row. */
void check_counts(struct nl_sock *sock, const char *cgroup)
{
	uint64_t before = faults_of(sock, cgroup_id(cgroup));

	fault_in(cgroup, 200);

	uint64_t faults = faults_of(sock, cgroup_id(cgroup)) - before;

	if (faults < 200 || faults > 220)
		errx(1, "200 faults in %s were counted as %lu", cgroup, faults);
}
