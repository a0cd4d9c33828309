// SPDX-License-Identifier: GPL-2.0
/*
 * The stress test's witness. It counts the whole machine in random ways, reads at
 * random moments, sometimes stalls in the middle of a dump, and checks each
 * snapshot against the counters' own advance and against the one before.
 */

#include <stdio.h>
#include <stdlib.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "snapshot.h"
#include "tests.h"

#define MAX_AUDITED	(MAX_VALUES / (COUNTS + 1))

struct audit {
	struct nl_sock *sock;
	uint32_t breakdown;
	uint32_t ids[MAX_AUDITED];
	size_t nr_events;
	struct snapshot before, now;
};

static void hold(const struct audit *audit, size_t event, const char *rule, uint64_t low,
		 uint64_t high)
{
	if (low > high)
		errx(1, "%s: %lu > %lu (event %zu, breakdown %u, snapshot %lu, overflows %lu)", rule,
		     low, high, event, audit->breakdown, audit->now.seq, audit->now.overflows);
}

static void check_rows(const struct audit *audit, size_t event)
{
	size_t at = event * (COUNTS + 1);

	for (size_t i = 0; i < audit->now.nr_rows; i++) {
		const struct row *row = &audit->now.rows[i];
		const struct row *old = find_row(&audit->before, row);

		hold(audit, event, "running exceeds enabled", row->values[at + RUNNING],
		     row->values[at + ENABLED]);
		for (size_t value = at; old && value <= at + COUNTS; value++)
			hold(audit, event, "a row fell", old->values[value], row->values[value]);
	}
}

static void check_totals(const struct audit *audit, size_t event)
{
	uint64_t advance = audit->now.advance[audit->ids[event]];
	uint64_t total[COUNTS + 1];

	for (size_t value = 0; value <= COUNTS; value++) {
		size_t at = event * (COUNTS + 1) + value;

		total[value] = sum_rows(&audit->now, ANY_CGROUP, at);
		hold(audit, event, "a total fell", sum_rows(&audit->before, ANY_CGROUP, at),
		     total[value]);
	}
	hold(audit, event, "the advance fell", audit->before.advance[audit->ids[event]], advance);
	hold(audit, event, "enabled exceeds the time that passed", total[ENABLED],
	     audit->now.elapsed * get_nprocs_conf());
	/* The group is this event alone, on the root, so it counts whenever its counter does. */
	hold(audit, event, "rows exceed the advance", total[COUNTS], advance);
	hold(audit, event, "the advance exceeds the rows", advance, total[COUNTS]);
}

static void add(struct audit *audit, struct event event)
{
	check(audit->nr_events < MAX_AUDITED);
	succeed(add_event(audit->sock, event, &audit->ids[audit->nr_events++]));
}

static void begin(struct audit *audit, struct event hardware)
{
	uint64_t root = cgroup_id("");

	audit->sock = open_session();
	audit->breakdown = random() % (CGPERF_BREAKDOWN_THREAD << 1);
	add(audit, SOFTWARE(PAGE_FAULTS));
	add(audit, SOFTWARE(CONTEXT_SWITCHES));
	add(audit, SOFTWARE(CPU_CLOCK));
	for (hardware.exclude = random() % 8; hardware.exclude < 8; hardware.exclude++)
		add(audit, hardware);

	struct nl_msg *msg = attach_request(&root, 1, audit->breakdown);

	for (size_t i = 0; i < audit->nr_events; i++)
		put_group(msg, &audit->ids[i], 1);
	succeed(ask(audit->sock, msg));
	succeed(ask_plainly(audit->sock, CGPERF_CMD_START));
}

static void read_and_check(struct audit *audit, long stall_ms)
{
	clear_snapshot(&audit->before);
	audit->before = audit->now;
	audit->now = (struct snapshot){ };

	succeed(send_request(audit->sock, request(CGPERF_CMD_SNAPSHOT)));
	usleep(random() % (stall_ms * 1000 + 1));
	succeed(finish_snapshot(audit->sock, &audit->now));
	check(audit->now.seq > audit->before.seq);
	for (size_t event = 0; event < audit->nr_events; event++) {
		check_rows(audit, event);
		check_totals(audit, event);
	}
	if (random() % 4)
		succeed(acknowledge(audit->sock, audit->now.seq));
}

/* Prints a line for each snapshot that passes. */
void run_audit(const long *args)
{
	long seed = args[0], snapshots = args[1], stall_ms = args[2];
	struct audit audit = { };

	srandom(seed);
	begin(&audit, (struct event){ .type = args[3], .config = args[4] });
	while (snapshots--) {
		usleep(random() % 300000);
		read_and_check(&audit, stall_ms);
		dprintf(STDOUT_FILENO, "%zu rows\n", audit.now.nr_rows);
	}
	check(sum_rows(&audit.now, ANY_CGROUP, ENABLED));
	clear_snapshot(&audit.before);
	clear_snapshot(&audit.now);
}
