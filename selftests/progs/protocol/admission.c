// SPDX-License-Identifier: GPL-2.0
/* The descriptor that shows that perf_event_open() admits the sender. */

#include <fcntl.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "snapshot.h"
#include "tests.h"

#define NO_DESCRIPTOR	(-2)

static const struct perf_event_attr dummy = {
	.size = sizeof(dummy),
	.type = PERF_TYPE_SOFTWARE,
	.config = PERF_COUNT_SW_DUMMY,
	.disabled = 1,
};

static int open_event(struct perf_event_attr attr, pid_t pid)
{
	int fd = syscall(SYS_perf_event_open, &attr, pid, 0, -1, 0);

	check(fd >= 0);
	return fd;
}

static bool is_guarded(uint8_t cmd)
{
	return cmd == CGPERF_CMD_OPEN || cmd == CGPERF_CMD_GET_CPUS || cmd == CGPERF_CMD_GET_GROUPS;
}

static struct nl_msg *showing(uint8_t cmd, int fd)
{
	struct nl_msg *msg = good_request(cmd, 0);

	if (is_guarded(cmd) && fd != NO_DESCRIPTOR)
		nla_put_u32(msg, CGPERF_A_PERF_FD, fd);
	return msg;
}

static void check_refused(int fd, int error, const char *text)
{
	struct nl_sock *sock = connect_client();

	for (int cmd = CGPERF_CMD_OPEN; cmd <= CGPERF_CMD_MAX; cmd++)
		if (is_guarded(cmd))
			expect(ask(sock, showing(cmd, fd)), error, text);
	expect(ask_plainly(sock, CGPERF_CMD_START), ENOTCONN, "no session");
	nl_socket_free(sock);
}

static void check_admitted(int fd)
{
	struct nl_sock *sock = connect_client();

	for (int cmd = CGPERF_CMD_OPEN; cmd <= CGPERF_CMD_MAX; cmd++)
		succeed(ask(sock, showing(cmd, fd)));
	check_counts(sock, "");
	nl_socket_free(sock);
}

void run_no_descriptor(const long *args)
{
	use_capabilities(CAPABILITY(SYS_ADMIN));
	check_admitted(NO_DESCRIPTOR);
	use_capabilities(~CAPABILITY(SYS_ADMIN));
	check_refused(NO_DESCRIPTOR, EPERM, "perf_event_open");
}

/* Both a session and a descriptor outlast CAP_SYS_ADMIN, but not CAP_PERFMON. */
void run_perfmon_alone(const long *args)
{
	int fd = open_event(dummy, -1);
	struct nl_sock *earlier = connect_client();

	succeed(ask(earlier, showing(CGPERF_CMD_OPEN, fd)));
	use_capabilities(CAPABILITY(PERFMON));
	for (int cmd = CGPERF_CMD_OPEN + 1; cmd <= CGPERF_CMD_MAX; cmd++)
		succeed(ask(earlier, showing(cmd, fd)));
	check_admitted(fd);
	use_capabilities(0);
	expect(ask(connect_client(), showing(CGPERF_CMD_OPEN, fd)), EPERM, "CAP_PERFMON");
}

/* CAP_SYS_ADMIN does not excuse them. */
void run_wrong_descriptors(const long *args)
{
	struct perf_event_attr user_only = dummy, clock = dummy;
	int namesake = open("[perf_event]", O_CREAT | O_RDWR, 0600), good = open_event(dummy, -1);

	user_only.exclude_kernel = 1;
	clock.config = PERF_COUNT_SW_CPU_CLOCK;
	check_refused(-1, EBADF, "not open");
	check_refused(namesake, EINVAL, "not from perf_event_open");
	check_refused(eventfd(0, 0), EINVAL, "not from perf_event_open");
	check_refused(open_event(dummy, 0), EINVAL, "whole CPU");
	check_refused(open_event(user_only, -1), EINVAL, "kernel included");
	check_refused(open_event(clock, -1), EINVAL, "dummy");

	struct nl_msg *twice = showing(CGPERF_CMD_GET_CPUS, good);

	nla_put_u32(twice, CGPERF_A_PERF_FD, good);
	expect(ask(connect_client(), twice), EINVAL, "once");
	check_admitted(good);
}

/* Leaves a descriptor of its own in place of the one that it was given. */
static void *borrow(void *data)
{
	int *fd = data;

	check_refused(*fd, EPERM, "the thread that sends it");
	*fd = open_event(dummy, -1);
	check_admitted(*fd);
	return NULL;
}

void run_borrowed_descriptor(const long *args)
{
	int fd = open_event(dummy, -1);
	pid_t child = fork();
	pthread_t thread;

	if (!child) {
		borrow(&fd);
		_exit(0);
	}
	wait_for_success(child);
	check(!pthread_create(&thread, NULL, borrow, &fd) && !pthread_join(thread, NULL));
	check_refused(fd, EPERM, "the thread that sends it");
}
