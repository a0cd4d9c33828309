// SPDX-License-Identifier: GPL-2.0
/*
 * Fail each allocation of an operation in turn. It must end in a clean error or a
 * reported overflow, and the next try must work. The guest's leak scan does the rest.
 */

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "snapshot.h"
#include "tests.h"

static int fail_nth;
static long nth, countdown, nr_errors, nr_overflows;
static bool struck;

static void arm(void)
{
	char text[24];

	if (!fail_nth)
		fail_nth = open("/proc/thread-self/fail-nth", O_RDWR);
	check(pwrite(fail_nth, text, snprintf(text, sizeof(text), "%ld", nth), 0) > 0);
}

/* The file counts down, and stops at 0 with the failure. */
static void disarm(void)
{
	char text[24] = "";

	check(pread(fail_nth, text, sizeof(text) - 1, 0) > 0 && pwrite(fail_nth, "0", 1, 0) == 1);
	countdown = strtol(text, NULL, 10);
	struck = !countdown;
}

/* Returns whether it was one. Netlink says ENOBUFS when it has no memory for a message. */
static bool is_clean_error(int error)
{
	if (error && (!struck || (error != ENOMEM && error != ENOBUFS)))
		errx(1, "allocation %ld: %s '%s'", nth, strerrorname_np(error), explanation);
	nr_errors += !!error;
	return error;
}

/* Run @attempt, which arms and disarms, until it makes fewer allocations than that. */
static void fail_each(const char *what, void (*attempt)(void))
{
	nth = nr_errors = nr_overflows = 0;
	do {
		nth++;
		attempt();
	} while (struck);
	printf("%s: %ld allocations, %ld errors, %ld overflows\n", what, nth - 1, nr_errors,
	       nr_overflows);
	check(nth > 1);
}

/* After a lost message, more may be waiting; a dump that could not go on tries again. */
static int ask_armed(struct nl_sock *sock, struct nl_msg *msg, reader_fn *reader, void *data)
{
	char byte;

	arm();

	int error = ask_reading(sock, msg, reader, data);

	disarm();
	while (recv(nl_socket_get_fd(sock), &byte, 1, MSG_DONTWAIT) >= 0 || errno != EAGAIN)
		;
	return error;
}

static void attempt_load(void)
{
	arm();

	int error = load_module();

	disarm();
	/* The loader has errors of its own for a lack of memory. */
	check(!error || struck);
	nr_errors += !!error;
	check(unload_module() == (error ? ENOENT : 0));
}

/* The tracepoint fires just before a module's own code runs. */
static uint64_t inits_begun(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_TRACEPOINT,
		.config = read_number("/sys/kernel/tracing/events/module/module_load/id"),
	};
	static int counter;
	uint64_t count;

	if (!counter)
		counter = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	check(read(counter, &count, sizeof(count)) == sizeof(count));
	return count;
}

/*
 * From the last one backwards, as far as the last slab cache. That makes dozens for its files
 * in sysfs, and does without them, as the loader does after our last one. The other caches are
 * the same, and the rest is the loader's.
 */
void run_fail_load(const long *args)
{
	long tried = 0, harmless = 0;
	uint64_t before;

	check(!unload_module());
	nth = 1000000;
	attempt_load();
	for (nth -= countdown;; nth--, tried++) {
		long errors = nr_errors;

		before = inits_begun();
		attempt_load();
		if (inits_begun() == before || (errors && nr_errors > errors && harmless > 10))
			break;
		harmless = nr_errors > errors ? 0 : harmless + 1;
	}
	printf("load: %ld allocations, %ld errors\n", tried, nr_errors);
	check(nr_errors > 1 && !load_module());
	check_counts(count_faults(make_cgroup("a"), 0), "a");
}

static uint8_t failing;

/* A second target, deep in the first one's tree, and a hardware event. */
static struct nl_msg *setup_request(uint8_t cmd)
{
	uint64_t cgroups[] = { cgroup_id("p"), cgroup_id("p/a/b") };
	uint32_t events[] = { 0, 1 };
	struct nl_msg *msg;

	if (cmd == CGPERF_CMD_ATTACH) {
		msg = attach_request(cgroups, 2, CGPERF_BREAKDOWN_CGROUP | CGPERF_BREAKDOWN_THREAD);
		put_group(msg, events, 1);
		put_group(msg, events, 2);
		return msg;
	}
	msg = request(cmd);
	if (cmd == CGPERF_CMD_ADD_EVENT)
		put_event(msg, (struct event){ .config = PERF_COUNT_HW_CPU_CYCLES });
	return msg;
}

/* If only the answer was lost, then the step was taken, and whole. */
static void take_step(struct nl_sock *sock, uint8_t cmd)
{
	if (cmd != failing) {
		succeed(ask(sock, setup_request(cmd)));
		return;
	}
	if (!is_clean_error(ask_armed(sock, setup_request(cmd), NULL, NULL)))
		return;
	if (cmd == CGPERF_CMD_ATTACH && count_attached())
		return;

	int error = ask(sock, setup_request(cmd));

	if (error != (cmd == CGPERF_CMD_OPEN ? EEXIST : EBUSY))
		succeed(error);
}

static struct nl_sock *set_up(void)
{
	struct nl_sock *sock = connect_client();
	uint32_t event;

	take_step(sock, CGPERF_CMD_OPEN);
	succeed(add_event(sock, SOFTWARE(PAGE_FAULTS), &event));
	take_step(sock, CGPERF_CMD_ADD_EVENT);
	take_step(sock, CGPERF_CMD_ATTACH);
	check(count_attached() == 4);
	take_step(sock, CGPERF_CMD_START);
	return sock;
}

static void attempt_setup(void)
{
	struct nl_sock *sock = set_up();

	check_counts(sock, "p/a");
	nl_socket_free(sock);
	wait_until_unused();
}

static void make_tree(void)
{
	make_cgroup("p");
	make_cgroup("p/a");
	make_cgroup("p/a/b");
	make_cgroup("p/idle");
}

static void fail_step(const char *what, uint8_t cmd)
{
	failing = cmd;
	fail_each(what, attempt_setup);
	check(nr_errors);
}

void run_fail_setup(const long *args)
{
	make_tree();
	fail_step("open", CGPERF_CMD_OPEN);
	fail_step("add-event", CGPERF_CMD_ADD_EVENT);
	fail_step("attach", CGPERF_CMD_ATTACH);
}

void run_fail_start(const long *args)
{
	make_tree();
	fail_step("start", CGPERF_CMD_START);
}

static struct nl_sock *session;

/* The root is counted, so the rows add up. Each of @faults is in @cgroup, or is owned up to. */
static void check_conserved(uint64_t cgroup, uint64_t faults)
{
	static uint64_t overflows;
	struct snapshot snapshot = { };

	succeed(take_snapshot(session, &snapshot));
	check(sum_rows(&snapshot, ANY_CGROUP, COUNTS) == snapshot.advance[0]);
	check(sum_rows(&snapshot, cgroup, COUNTS) >= faults || snapshot.overflows > overflows);
	nr_overflows += snapshot.overflows > overflows;
	overflows = snapshot.overflows;
	succeed(acknowledge(session, snapshot.seq));
	clear_snapshot(&snapshot);
}

static void count_everything(void)
{
	session = count_faults(cgroup_id(""), CGPERF_BREAKDOWN_CGROUP | CGPERF_BREAKDOWN_THREAD);
	check_conserved(0, 0);
}

/* A cgroup and a thread that are new, and gone again, make a snapshot allocate the most. */
static uint64_t come_and_go(const char *name)
{
	uint64_t cgroup = make_cgroup(name);
	pid_t child = fork();

	if (!child) {
		fault_in(name, 50);
		_exit(0);
	}
	wait_for_success(child);
	remove_cgroup(name);
	return cgroup;
}

static void attempt_snapshot(void)
{
	uint64_t cgroup = come_and_go("brief");

	is_clean_error(ask_armed(session, request(CGPERF_CMD_SNAPSHOT), NULL, NULL));
	check_conserved(cgroup, 50);
}

/* What has gone is folded into rows that may be new. */
static void attempt_ack(void)
{
	struct nl_msg *msg = request(CGPERF_CMD_ACK);
	struct snapshot snapshot = { };

	make_cgroup("p");
	come_and_go("p/brief");
	succeed(take_snapshot(session, &snapshot));
	nla_put_u64(msg, CGPERF_A_SEQ, snapshot.seq);
	clear_snapshot(&snapshot);
	is_clean_error(ask_armed(session, msg, NULL, NULL));
	check_conserved(0, 0);
	remove_cgroup("p");
	check_conserved(0, 0);
}

void run_fail_snapshot(const long *args)
{
	count_everything();
	fail_each("snapshot", attempt_snapshot);
	check(nr_errors && nr_overflows);
	fail_each("ack", attempt_ack);
}

static void attempt_status(void)
{
	is_clean_error(ask_armed(session, request(failing), NULL, NULL));
	succeed(ask_plainly(session, failing));
	check_conserved(0, 0);
}

void run_fail_status(const long *args)
{
	count_everything();
	failing = CGPERF_CMD_GET_CPUS;
	fail_each("get-cpus", attempt_status);
	failing = CGPERF_CMD_GET_GROUPS;
	fail_each("get-groups", attempt_status);
}

static void attempt_cgroup(void)
{
	arm();

	int error = mkdir(CGROUP_ROOT "/new", 0755) ? errno : 0;

	disarm();

	uint64_t cgroup = is_clean_error(error) && access(CGROUP_ROOT "/new", F_OK) ?
			  make_cgroup("new") : cgroup_id("new");

	fault_in("new", 50);
	remove_cgroup("new");
	check_conserved(cgroup, 50);
}

void run_fail_cgroup(const long *args)
{
	count_everything();
	fail_each("mkdir", attempt_cgroup);
	check(nr_errors && !nr_overflows);
}

/* A close cannot fail. The last one also takes the probes away. */
static void attempt_close(void)
{
	struct nl_sock *sock = count_faults(cgroup_id("p"), CGPERF_BREAKDOWN_CGROUP);

	fault_in("p/a", 10);
	arm();
	nl_socket_free(sock);
	disarm();
	check(count_attached() == !!session);
	if (session)
		check_conserved(0, 0);
	else
		wait_until_unused();
}

void run_fail_close(const long *args)
{
	make_tree();
	fail_each("the last close", attempt_close);
	count_everything();
	fail_each("close", attempt_close);
}
