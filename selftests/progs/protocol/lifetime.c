// SPDX-License-Identifier: GPL-2.0
/* A session's steps in order and out of it, and whose session it is. */

#include <sched.h>

#include "snapshot.h"
#include "tests.h"

#define PORT	0x12345678

static void check_has_no_session(struct nl_sock *sock)
{
	for (int cmd = CGPERF_CMD_ADD_EVENT; cmd <= CGPERF_CMD_ACK; cmd++)
		expect(ask(sock, good_request(cmd, 0)), ENOTCONN, "no session");
}

void run_out_of_order(const long *args)
{
	struct nl_sock *sock = connect_client();
	uint64_t cgroup = make_cgroup("a");
	uint32_t event, again;

	check_has_no_session(sock);
	succeed(ask_plainly(sock, CGPERF_CMD_GET_CPUS));
	succeed(ask_plainly(sock, CGPERF_CMD_OPEN));
	expect(ask_plainly(sock, CGPERF_CMD_OPEN), EEXIST, "already");
	expect(attach(sock, cgroup, 0, 0), EINVAL, "no event");
	succeed(add_event(sock, SOFTWARE(PAGE_FAULTS), &event));
	succeed(add_event(sock, SOFTWARE(PAGE_FAULTS), &again));
	check(again == event);
	succeed(attach(sock, cgroup, 0, event));
	expect(ask_plainly(sock, CGPERF_CMD_SNAPSHOT), ENODATA, "not started");
	expect(acknowledge(sock, 1), EINVAL, "snapshot");

	fault_in("a", 100);
	succeed(ask_plainly(sock, CGPERF_CMD_START));
	expect(acknowledge(sock, 1), EINVAL, "snapshot");
	check(!faults_of(sock, cgroup));
	for (int cmd = CGPERF_CMD_ADD_EVENT; cmd <= CGPERF_CMD_START; cmd++)
		expect(ask(sock, good_request(cmd, event)), EBUSY, "has started");
	expect(ask_plainly(sock, CGPERF_CMD_OPEN), EEXIST, "already");
	expect(acknowledge(sock, 0), EINVAL, "snapshot");
	expect(acknowledge(sock, 2), EINVAL, "snapshot");
	succeed(acknowledge(sock, 1));
	succeed(acknowledge(sock, 1));
	check_counts(sock, "a");

	/* A session with nothing in it. */
	struct nl_sock *empty = open_session();

	succeed(ask_plainly(empty, CGPERF_CMD_START));
	check(!faults_of(empty, ANY_CGROUP));
	nl_socket_free(sock);
	check(!faults_of(empty, ANY_CGROUP));
}

void run_other_socket(const long *args)
{
	struct nl_sock *owner = count_faults(make_cgroup("a"), 0), *other = connect_client();

	check_has_no_session(other);

	/* The header's port is only what the sender says it is. */
	for (int cmd = CGPERF_CMD_ADD_EVENT; cmd <= CGPERF_CMD_ACK; cmd++) {
		struct nl_msg *msg = good_request(cmd, 0);

		nlmsg_hdr(msg)->nlmsg_pid = nl_socket_get_local_port(owner);
		expect(ask(other, msg), ENOTCONN, "no session");
	}

	/* Event ids and snapshot numbers are each session's own. */
	check_counts(owner, "a");
	succeed(ask_plainly(other, CGPERF_CMD_OPEN));
	expect(attach(other, cgroup_id("a"), 0, 0), EINVAL, "no event");
	expect(acknowledge(other, 1), EINVAL, "snapshot");
	nl_socket_free(other);
	check_counts(owner, "a");
}

static struct nl_sock *count_at_port(void)
{
	struct nl_sock *sock = connect_at(PORT);

	check_has_no_session(sock);
	for (int cmd = CGPERF_CMD_OPEN; cmd <= CGPERF_CMD_START; cmd++)
		succeed(ask(sock, good_request(cmd, 0)));
	return sock;
}

/* A port is reused once its socket closes, and at any time by another namespace or protocol. */
void run_reused_port(const long *args)
{
	struct nl_sock *sock = count_at_port(), *route = nl_socket_alloc();

	make_cgroup("a");
	check_counts(sock, "a");
	nl_socket_free(sock);
	wait_until_unused();

	sock = count_at_port();
	check(!faults_of(sock, cgroup_id("a")));

	nl_socket_set_local_port(route, PORT);
	check(!nl_connect(route, NETLINK_ROUTE));
	nl_socket_free(route);

	check(!unshare(CLONE_NEWNET));
	nl_socket_free(count_at_port());
	check(count_attached() == 1);
	check_counts(sock, "a");
}

static void read_target(const struct nlattr *attr, void *target)
{
	check(nla_type(attr) == CGPERF_A_TARGET);
	*(uint32_t *)target = nla_get_u32(attr);
}

void run_all_or_nothing(const long *args)
{
	uint64_t cgroups[] = { make_cgroup("a"), make_cgroup("b"), UINT64_MAX };
	struct snapshot snapshot = { };
	uint32_t event, target = 99;
	struct nl_sock *sock = open_with_faults(&event);
	struct nl_msg *msg = attach_request(cgroups, 3, 0);

	put_group(msg, &event, 1);
	expect(ask(sock, msg), ENOENT, "no such cgroup");
	check(!count_attached());

	for (uint32_t number = 0; number < 2; number++) {
		msg = attach_request(cgroups, 1, 0);
		put_group(msg, &event, 1);
		succeed(ask_reading(sock, msg, read_target, &target));
		check(target == number);
	}
	succeed(ask_plainly(sock, CGPERF_CMD_START));
	fault_in("a", 100);
	fault_in("b", 100);
	succeed(take_snapshot(sock, &snapshot));
	check(snapshot.nr_cgroups == 1 && snapshot.nr_rows == 2);
	check(snapshot.rows[0].values[COUNTS] >= 100);
	check(snapshot.rows[0].values[COUNTS] == snapshot.rows[1].values[COUNTS]);
}

void run_gone_until_acknowledged(const long *args)
{
	uint64_t parent = make_cgroup("p"), child = make_cgroup("p/a");
	struct nl_sock *sock = count_faults(parent, CGPERF_BREAKDOWN_CGROUP);
	struct snapshot snapshot = { };

	fault_in("p/a", 100);
	succeed(take_snapshot(sock, &snapshot));
	remove_cgroup("p/a");

	uint64_t faults = sum_rows(&snapshot, child, COUNTS);

	/* The first snapshot did not say that it had gone. */
	for (int i = 0; i < 2; i++) {
		succeed(take_snapshot(sock, &snapshot));
		check(snapshot.nr_gone == 1 && sum_rows(&snapshot, child, COUNTS) == faults);
		succeed(acknowledge(sock, 1));
	}
	succeed(acknowledge(sock, 2));
	succeed(take_snapshot(sock, &snapshot));
	check(snapshot.nr_cgroups == 1 && snapshot.nr_rows == 1);
	check(snapshot.rows[0].key.kind == CGPERF_ROW_KIND_REMOVED);
	check(faults >= 100 && sum_rows(&snapshot, parent, COUNTS) == faults);
}

void run_pinned(const long *args)
{
	open_session();
	check(unload_module() == EWOULDBLOCK);
}
