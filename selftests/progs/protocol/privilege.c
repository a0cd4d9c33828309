// SPDX-License-Identifier: GPL-2.0
/* Who may ask, and the events that nobody may ask for. */

#include <linux/hw_breakpoint.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "snapshot.h"
#include "tests.h"

/* Have only these in effect. They can be had back. */
void use_capabilities(uint64_t wanted)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2];

	check(!syscall(SYS_capget, &header, sets));
	sets[0].effective = sets[0].permitted & wanted;
	sets[1].effective = sets[1].permitted & (wanted >> 32);
	check(!syscall(SYS_capset, &header, sets));
}

static void check_all_refused(struct nl_sock *sock)
{
	for (int cmd = CGPERF_CMD_OPEN; cmd <= CGPERF_CMD_MAX; cmd++)
		expect(ask(sock, good_request(cmd, 0)), EPERM, "CAP_PERFMON");
}

static void check_all_allowed(void)
{
	struct nl_sock *sock = connect_client();

	for (int cmd = CGPERF_CMD_OPEN; cmd <= CGPERF_CMD_MAX; cmd++)
		succeed(ask(sock, good_request(cmd, 0)));
	check_counts(sock, "");
	nl_socket_free(sock);
}

/* Not even on a socket that was opened with it. */
void run_no_capability(const long *args)
{
	struct nl_sock *inherited = count_faults(make_cgroup("a"), 0);

	use_capabilities(~(CAPABILITY(PERFMON) | CAPABILITY(SYS_ADMIN)));
	check_all_refused(connect_client());
	check_all_refused(inherited);
	use_capabilities(UINT64_MAX);
	check_counts(inherited, "a");
}

void run_user_namespace(const long *args)
{
	struct nl_sock *inherited = count_faults(cgroup_id(""), 0);

	check(!unshare(CLONE_NEWUSER));
	write_file("/proc/self/uid_map", "0 0 1");
	check(!geteuid());
	check_all_refused(inherited);
	check_all_refused(connect_client());

	/* Nor where it owns the network namespace. */
	check(!unshare(CLONE_NEWNET));
	check_all_refused(connect_client());
}

void run_network_namespace(const long *args)
{
	check(!unshare(CLONE_NEWNET));
	check_all_allowed();
}

void run_breakpoint(const long *args)
{
	static long watched;
	struct event event = {
		.type = PERF_TYPE_BREAKPOINT,
		.config1 = (uintptr_t)&watched,
		.config2 = HW_BREAKPOINT_LEN_8,
	};
	struct nl_sock *sock = open_session();
	uint32_t id;

	expect(add_event(sock, event, &id), EINVAL, "addresses");

	/* A hardware event's config can name a PMU too. */
	event.config = (uint64_t)event.type << PERF_PMU_TYPE_SHIFT;
	event.type = PERF_TYPE_HARDWARE;
	expect(add_event(sock, event, &id), EOPNOTSUPP, "");
}

static bool perf_would_open(struct event event)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = event.type,
		.config1 = event.config1,
		.config2 = event.config2,
		.disabled = 1,
	};
	int fd = syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);

	return fd >= 0 && !close(fd);
}

/* Probes that perf takes get the same answer as nonsense, so none tells of an address. */
void run_probes(const long *args)
{
	const struct event probes[] = {
		{ .type = args[0], .config2 = args[1] },
		{ .type = args[0], .config1 = (uintptr_t)"vfs_read" },
		{ .type = args[0], .config1 = (uintptr_t)"/bin/busybox", .config2 = 4096 },
	};
	struct nl_sock *sock = open_session();
	uint32_t id, real = 0;
	int error = add_event(sock, (struct event){ .type = args[0], .config2 = 8 }, &id);

	check(error);
	for (size_t i = 0; i < ARRAY_SIZE(probes); i++) {
		struct event disguised = probes[i];

		real += perf_would_open(probes[i]);
		expect(add_event(sock, probes[i], &id), error, "");
		disguised.config = (uint64_t)disguised.type << PERF_PMU_TYPE_SHIFT;
		disguised.type = PERF_TYPE_HARDWARE;
		expect(add_event(sock, disguised, &id), EOPNOTSUPP, "");
	}
	check(real);
}
