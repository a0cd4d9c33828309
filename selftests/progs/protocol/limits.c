// SPDX-License-Identifier: GPL-2.0
/* Each limit can be reached; one more is refused, quickly and by name; and room comes back. */

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#include "snapshot.h"
#include "tests.h"

/* These tests run where a nanosecond is an instruction, whatever the host is doing. */
#define QUICK_NS	100000000L

#define SPELL(number)		#number
#define LIMIT(number, what)	"the limit is " SPELL(number) " " what

#define refused(call, error, text) do {				\
	long began = cpu_ns();					\
								\
	expect(call, error, text);				\
	report(text, cpu_ns() - began);				\
} while (0)

static long cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000L + now.tv_nsec;
}

static void report(const char *limit, long ns)
{
	printf("%s: refused in %ld instructions\n", limit, ns);
	check(ns < QUICK_NS);
}

void run_max_sessions(const long *args)
{
	struct rlimit files = { 2 * CGPERF_MAX_SESSIONS, 2 * CGPERF_MAX_SESSIONS };
	struct nl_sock *extra = connect_client(), *last = NULL;

	check(!setrlimit(RLIMIT_NOFILE, &files));
	for (int i = 0; i < CGPERF_MAX_SESSIONS; i++) {
		last = connect_at(1000000 + i);
		succeed(ask_plainly(last, CGPERF_CMD_OPEN));
	}
	refused(ask_plainly(extra, CGPERF_CMD_OPEN), E2BIG, LIMIT(CGPERF_MAX_SESSIONS, "sessions"));
	nl_socket_free(last);
	succeed(ask_plainly(extra, CGPERF_CMD_OPEN));
}

/* Software events take no notice of config1, but it makes them distinct. */
static int add_distinct(struct nl_sock *sock, int number, uint32_t exclude)
{
	struct event event = SOFTWARE(PAGE_FAULTS);
	uint32_t id;

	event.config1 = number;
	event.exclude = exclude;
	return add_event(sock, event, &id);
}

void run_max_events(const long *args)
{
	struct nl_sock *sock = open_session(), *other = open_session();

	for (int i = 0; i < CGPERF_MAX_EVENTS; i++)
		succeed(add_distinct(sock, i, 0));
	refused(add_distinct(other, -1, 0), E2BIG, LIMIT(CGPERF_MAX_EVENTS, "distinct events"));
	refused(add_distinct(sock, 0, CGPERF_EXCLUDE_IDLE), E2BIG,
		LIMIT(CGPERF_MAX_EVENTS, "events in a session"));
	succeed(add_distinct(sock, 7, 0));
	succeed(add_distinct(other, 7, 0));
	nl_socket_free(sock);
	succeed(add_distinct(other, -1, 0));
}

/* Every member is event 0. */
static int attach_groups(struct nl_sock *sock, const uint64_t *cgroups, size_t nr_cgroups,
			 size_t nr_groups, size_t nr_members)
{
	static const uint32_t events[CGPERF_MAX_EVENTS];
	struct nl_msg *msg = attach_request(cgroups, nr_cgroups, 0);

	while (nr_groups--)
		put_group(msg, events, nr_members);
	return ask(sock, msg);
}

/* The largest group and the largest row make the largest messages, which must still fit. */
void run_max_group_events(const long *args)
{
	uint64_t cgroup = make_cgroup("a");
	uint32_t event;
	struct nl_sock *sock = open_with_faults(&event);

	refused(attach_groups(sock, &cgroup, 1, 1, CGPERF_MAX_GROUP_EVENTS + 1), E2BIG,
		LIMIT(CGPERF_MAX_GROUP_EVENTS, "events in a group"));
	refused(attach_groups(sock, &cgroup, 1, CGPERF_MAX_EVENTS + 1, 1), E2BIG,
		LIMIT(CGPERF_MAX_EVENTS, "events in one request"));
	succeed(attach_groups(sock, &cgroup, 1, 1, CGPERF_MAX_GROUP_EVENTS));
	succeed(attach_groups(sock, &cgroup, 1, CGPERF_MAX_EVENTS, 1));
	check(count_attached() == CGPERF_MAX_EVENTS + 1);
	succeed(ask_plainly(sock, CGPERF_CMD_START));
	fault_in("a", 100);
	check(faults_of(sock, cgroup) >= 2 * 100);
}

void run_max_groups(const long *args)
{
	size_t nr_cgroups = CGPERF_MAX_GROUPS / CGPERF_MAX_CGROUP_EVENTS;
	uint64_t *cgroups = make_cgroups("c", nr_cgroups), root = cgroup_id("");
	uint32_t event;
	struct nl_sock *sock = open_with_faults(&event), *other = open_with_faults(&event);

	for (int i = 0; i < CGPERF_MAX_CGROUP_EVENTS / CGPERF_MAX_EVENTS; i++)
		succeed(attach_groups(sock, cgroups, 1, CGPERF_MAX_EVENTS, 1));
	refused(attach(other, cgroups[0], 0, event), E2BIG,
		LIMIT(CGPERF_MAX_CGROUP_EVENTS, "events on one cgroup"));

	for (int i = 0; i < CGPERF_MAX_CGROUP_EVENTS / CGPERF_MAX_EVENTS; i++)
		succeed(attach_groups(sock, cgroups + 1, nr_cgroups - 1, CGPERF_MAX_EVENTS, 1));
	refused(attach(other, root, 0, event), E2BIG, LIMIT(CGPERF_MAX_GROUPS, "groups"));

	nl_socket_free(sock);
	succeed(attach(other, cgroups[0], 0, event));
	free(cgroups);
}

/* Whether the last one is above the others, among them or below them. */
void run_max_nesting(const long *args)
{
	uint64_t path[CGPERF_MAX_NESTING + 1];
	char name[2 * ARRAY_SIZE(path) + 1] = "";
	uint32_t event;

	for (size_t i = 0; i < ARRAY_SIZE(path); i++) {
		snprintf(name + 2 * i, sizeof(name) - 2 * i, "/d");
		path[i] = make_cgroup(name);
	}

	for (size_t last = 0; last < ARRAY_SIZE(path); last += CGPERF_MAX_NESTING / 2) {
		struct nl_sock *sock = open_with_faults(&event), *other = open_with_faults(&event);

		succeed(attach(sock, cgroup_id(""), 0, event));
		for (size_t i = 0; i < ARRAY_SIZE(path); i++)
			if (i != last)
				succeed(attach(sock, path[i], 0, event));
		refused(attach(other, path[last], 0, event), E2BIG,
			LIMIT(CGPERF_MAX_NESTING, "nested cgroups"));
		nl_socket_free(sock);
		succeed(attach(other, path[last], 0, event));
		nl_socket_free(other);
	}
}

/* With session_mb=1. A row takes 12 KiB. */
void run_max_memory(const long *args)
{
	uint64_t *cgroups = make_cgroups("c", 100);
	uint32_t event;
	struct nl_sock *sock = open_with_faults(&event);

	refused(attach_groups(sock, cgroups, 100, CGPERF_MAX_EVENTS, 1), ENOMEM, "session_mb");
	check(!count_attached());
	succeed(attach_groups(sock, cgroups, 64, 1, 1));
	succeed(ask_plainly(sock, CGPERF_CMD_START));
	check_counts(sock, "c0");
	free(cgroups);
}

/* Has a task run in @name, and the module drain that. Returns the session's overflows so far. */
static uint64_t overflows_after_visit(struct nl_sock *sock, const char *name, bool unread)
{
	struct snapshot snapshot = { };

	if (unread)
		succeed(send_request(sock, request(CGPERF_CMD_SNAPSHOT)));
	make_cgroup(name);
	fault_in(name, 1);
	check(count_attached());
	if (unread)
		succeed(finish_snapshot(sock, &snapshot));
	succeed(take_snapshot(sock, &snapshot));

	uint64_t overflows = snapshot.overflows;

	clear_snapshot(&snapshot);
	return overflows;
}

/* With session_mb=1. A row takes 12 KiB, so the rows fit, but not twice. */
void run_max_unread(const long *args)
{
	uint64_t top = make_cgroup("p");
	uint32_t event;
	struct nl_sock *sock = open_with_faults(&event);
	struct nl_msg *msg = attach_request(&top, 1, CGPERF_BREAKDOWN_CGROUP);

	for (int i = 0; i < CGPERF_MAX_EVENTS; i++)
		put_group(msg, &event, 1);
	succeed(ask(sock, msg));
	succeed(ask_plainly(sock, CGPERF_CMD_START));
	for (int i = 0; i < 50; i++) {
		make_cgroup(numbered("p/c", i));
		fault_in(numbered("p/c", i), 1);
	}
	check(!overflows_after_visit(sock, "p/before", false));

	uint64_t overflows = overflows_after_visit(sock, "p/during", true);

	check(overflows);
	check(overflows_after_visit(sock, "p/after", false) == overflows);
}
