// SPDX-License-Identifier: GPL-2.0
/* Snapshots that have only what has changed. */

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "snapshot.h"
#include "tests.h"

static struct nl_sock *sock;
static struct snapshot changes;

static void take_changes(void)
{
	clear_snapshot(&changes);
	succeed(send_request(sock, request(CGPERF_CMD_GET_CHANGES)));
	succeed(finish_snapshot(sock, &changes));
}

static void expect_changes_at(int line, size_t nr_cgroups, size_t nr_rows)
{
	take_changes();
	if (changes.nr_cgroups != nr_cgroups || changes.nr_rows != nr_rows)
		errx(1, "line %d: %zu cgroups and %zu rows", line, changes.nr_cgroups, changes.nr_rows);
}

#define expect_changes(nr_cgroups, nr_rows)	expect_changes_at(__LINE__, nr_cgroups, nr_rows)

static void check_faults(uint64_t cgroup, uint64_t faults)
{
	uint64_t counted = sum_rows(&changes, cgroup, COUNTS);

	check(counted >= faults && counted <= faults + 20);
}

static void acknowledge_all(void)
{
	succeed(acknowledge(sock, changes.seq));
	expect_changes(0, 0);
}

void run_changes(const long *args)
{
	uint64_t parent = make_cgroup("p"), *ids = make_cgroups("p/c", 20), older;
	struct snapshot whole = { };

	sock = count_faults(parent, CGPERF_BREAKDOWN_CGROUP);
	fault_in("p/c3", 100);
	fault_in("p/c4", 100);
	expect_changes(21, 2);
	acknowledge_all();

	/* A change repeats until a snapshot that has it is acknowledged. */
	fault_in("p/c3", 100);
	expect_changes(1, 1);
	check_faults(ids[3], 200);
	older = changes.seq;
	fault_in("p/c5", 100);
	expect_changes(2, 2);
	succeed(acknowledge(sock, older));
	expect_changes(1, 1);
	check_faults(ids[5], 100);
	acknowledge_all();

	make_cgroup("p/new");
	make_cgroup("p/new/below");
	expect_changes(2, 0);
	check(changes.last_cgroup == cgroup_id("p/new/below"));
	acknowledge_all();

	remove_cgroup("p/c3");
	expect_changes(1, 0);
	check(changes.nr_gone == 1);
	succeed(acknowledge(sock, changes.seq));
	expect_changes(1, 1);
	check(changes.rows->key.kind == CGPERF_ROW_KIND_REMOVED);
	check_faults(parent, 200);
	acknowledge_all();

	succeed(take_snapshot(sock, &whole));
	check(whole.nr_cgroups == 22 && whole.nr_rows == 3);
	clear_snapshot(&whole);
	free(ids);
}

/* Of one cgroup's rows, too, only those that have changed. */
void run_changes_by_cpu(const long *args)
{
	sock = count_faults(make_cgroup("p"), CGPERF_BREAKDOWN_CPU);
	for (int cpu = 0; cpu < 2; cpu++) {
		cpu_set_t set = { };

		CPU_SET(cpu, &set);
		check(!sched_setaffinity(0, sizeof(set), &set));
		fault_in("p", 100);
		expect_changes(1, 1);
		check(changes.rows->key.cpu == (uint64_t)cpu);
		acknowledge_all();
	}
}

static long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000L + now.tv_nsec;
}

/* For the benchmark: the least ns of a read of the whole machine, after a task ran in bench.0. */
void run_read_cost(const long *args)
{
	long least = 0;

	sock = count_faults(cgroup_id(""), CGPERF_BREAKDOWN_CGROUP);
	for (int round = 0; round < 5; round++) {
		fault_in("bench.0", 1);

		long start = now_ns();

		take_changes();
		succeed(acknowledge(sock, changes.seq));

		long ns = now_ns() - start;

		check(sum_rows(&changes, cgroup_id("bench.0"), COUNTS));
		least = round && least < ns ? least : ns;
	}
	printf("%ld\n", least);
}
