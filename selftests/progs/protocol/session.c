// SPDX-License-Identifier: GPL-2.0
/* Well-formed requests, and sessions made of them. */

#include <stdio.h>

#include "client.h"
#include "tests.h"

void put_event(struct nl_msg *msg, struct event event)
{
	struct nlattr *nest = nla_nest_start(msg, CGPERF_A_EVENT | NLA_F_NESTED);

	nla_put_u32(msg, CGPERF_A_EVENT_TYPE, event.type);
	nla_put_u64(msg, CGPERF_A_EVENT_CONFIG, event.config);
	nla_put_u64(msg, CGPERF_A_EVENT_CONFIG1, event.config1);
	nla_put_u64(msg, CGPERF_A_EVENT_CONFIG2, event.config2);
	nla_put_u32(msg, CGPERF_A_EVENT_EXCLUDE, event.exclude);
	nla_nest_end(msg, nest);
}

void put_group(struct nl_msg *msg, const uint32_t *events, size_t nr_events)
{
	struct nlattr *nest = nla_nest_start(msg, CGPERF_A_GROUP | NLA_F_NESTED);

	check(nest && !nla_put(msg, CGPERF_A_GROUP_EVENTS, nr_events * sizeof(*events), events));
	nla_nest_end(msg, nest);
}

/* The caller adds the groups. */
struct nl_msg *attach_request(const uint64_t *cgroups, size_t nr_cgroups, uint32_t breakdown)
{
	struct nl_msg *msg = request_of_size(CGPERF_CMD_ATTACH, 128 * 1024);

	check(!nla_put(msg, CGPERF_A_CGROUPS, nr_cgroups * sizeof(*cgroups), cgroups));
	nla_put_u32(msg, CGPERF_A_BREAKDOWN, breakdown);
	return msg;
}

/* One that succeeds if the commands are sent in the order of their numbers. */
struct nl_msg *good_request(uint8_t cmd, uint32_t event)
{
	uint64_t root = cgroup_id("");
	struct nl_msg *msg;

	if (cmd == CGPERF_CMD_ATTACH) {
		msg = attach_request(&root, 1, CGPERF_BREAKDOWN_CGROUP);
		put_group(msg, &event, 1);
		return msg;
	}
	msg = request(cmd);
	if (cmd == CGPERF_CMD_ADD_EVENT)
		put_event(msg, SOFTWARE(PAGE_FAULTS));
	if (cmd == CGPERF_CMD_ACK)
		nla_put_u64(msg, CGPERF_A_SEQ, 1);
	return msg;
}

int ask_plainly(struct nl_sock *sock, uint8_t cmd)
{
	return ask(sock, request(cmd));
}

struct added {
	uint32_t id;
	uint64_t cpus;
};

static void read_added(const struct nlattr *attr, void *data)
{
	struct added *added = data;

	if (nla_type(attr) == CGPERF_A_EVENT_ID) {
		added->id = nla_get_u32(attr);
		return;
	}
	check(nla_type(attr) == CGPERF_A_CPU_MASK && nla_len(attr) % sizeof(uint64_t) == 0);
	added->cpus = nla_get_u64(attr);
}

static int ask_to_add(struct nl_sock *sock, struct event event, struct added *added)
{
	struct nl_msg *msg = request(CGPERF_CMD_ADD_EVENT);

	put_event(msg, event);
	*added = (struct added){ .id = UINT32_MAX };
	return ask_reading(sock, msg, read_added, added);
}

int add_event(struct nl_sock *sock, struct event event, uint32_t *id)
{
	struct added added;
	int error = ask_to_add(sock, event, &added);

	*id = added.id;
	return error;
}

/* Prints which of the first 64 CPUs have an event, in a session on one CPU or, for -1, on all. */
void run_event_cpus(const long *args)
{
	struct nl_sock *sock = connect_client();
	struct nl_msg *msg = request(CGPERF_CMD_OPEN);
	struct added added;

	if (args[2] >= 0)
		nla_put_u32(msg, CGPERF_A_CPUS, args[2]);
	succeed(ask(sock, msg));
	succeed(ask_to_add(sock, (struct event){ .type = args[0], .config = args[1] }, &added));
	printf("%#lx\n", added.cpus);
}

int attach(struct nl_sock *sock, uint64_t cgroup, uint32_t breakdown, uint32_t event)
{
	struct nl_msg *msg = attach_request(&cgroup, 1, breakdown);

	put_group(msg, &event, 1);
	return ask(sock, msg);
}

int acknowledge(struct nl_sock *sock, uint64_t seq)
{
	struct nl_msg *msg = request(CGPERF_CMD_ACK);

	nla_put_u64(msg, CGPERF_A_SEQ, seq);
	return ask(sock, msg);
}

struct nl_sock *open_session(void)
{
	struct nl_sock *sock = connect_client();

	succeed(ask_plainly(sock, CGPERF_CMD_OPEN));
	return sock;
}

struct nl_sock *open_with_faults(uint32_t *event)
{
	struct nl_sock *sock = open_session();

	succeed(add_event(sock, SOFTWARE(PAGE_FAULTS), event));
	return sock;
}

struct nl_sock *count_faults(uint64_t cgroup, uint32_t breakdown)
{
	uint32_t event;
	struct nl_sock *sock = open_with_faults(&event);

	succeed(attach(sock, cgroup, breakdown, event));
	succeed(ask_plainly(sock, CGPERF_CMD_START));
	return sock;
}

static void count_group(const struct nlattr *attr, void *count)
{
	check(nla_type(attr) == CGPERF_A_ATTACHED);
	++*(unsigned long *)count;
}

/* The groups of all sessions. */
unsigned long count_attached(void)
{
	struct nl_sock *sock = connect_client();
	unsigned long count = 0;

	succeed(ask_reading(sock, request(CGPERF_CMD_GET_GROUPS), count_group, &count));
	nl_socket_free(sock);
	return count;
}
