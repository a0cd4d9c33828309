// SPDX-License-Identifier: GPL-2.0
/*
 * Seeded random requests, on a few sockets. Most begin as good ones, so that
 * they get past the policy. A session beside them must count rightly throughout.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "snapshot.h"
#include "tests.h"

#define NR_SOCKETS	3
#define NR_CGROUPS	4

static uint64_t *cgroups;

static uint64_t below(uint64_t limit)
{
	return random() % limit;
}

static bool one_in(uint64_t times)
{
	return !below(times);
}

static uint64_t edgy_number(void)
{
	switch (below(8)) {
	case 0:
		return (1ULL << below(64)) - below(2);
	case 1:
		return -below(3);
	case 2:
		return (uint64_t)random() << 33 ^ random();
	default:
		return below(12);
	}
}

static void put_random_attribute(struct nl_msg *msg, int depth)
{
	int type = below(depth ? CGPERF_A_EVENT_MAX + 2 : CGPERF_A_SEQ + 2);
	uint64_t words[8];

	if (depth < 3 && one_in(3)) {
		struct nlattr *nest = nla_nest_start(msg, type | NLA_F_NESTED);

		for (int i = below(4); i >= 0; i--)
			put_random_attribute(msg, depth + 1);
		nla_nest_end(msg, nest);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = edgy_number();
	nla_put(msg, type, one_in(4) ? below(sizeof(words)) : 4 * below(3), words);
}

static struct event random_event(void)
{
	struct event event = { .type = one_in(2) ? PERF_TYPE_SOFTWARE : edgy_number() };

	event.config = edgy_number();
	event.config1 = one_in(8) ? edgy_number() : 0;
	event.config2 = one_in(8) ? edgy_number() : 0;
	event.exclude = one_in(2) ? below(CGPERF_EXCLUDE_GUEST << 1) : 0;
	/* Tracing every kernel function would be allowed, and would take all day. */
	if (event.type == PERF_TYPE_TRACEPOINT)
		event.config += 100;
	return event;
}

static struct nl_msg *random_attach(void)
{
	size_t nr_cgroups = 1 + below(3);
	uint64_t chosen[3];
	uint32_t events[8];

	for (size_t i = 0; i < nr_cgroups; i++)
		chosen[i] = one_in(8) ? edgy_number() : cgroups[below(NR_CGROUPS)];

	struct nl_msg *msg = attach_request(chosen, nr_cgroups, below(8));

	do {
		for (size_t i = 0; i < ARRAY_SIZE(events); i++)
			events[i] = one_in(40) ? edgy_number() : below(3);
		put_group(msg, events, 1 + below(ARRAY_SIZE(events)));
	} while (one_in(2));
	return msg;
}

static struct nl_msg *plausible_request(uint8_t cmd)
{
	if (cmd == CGPERF_CMD_ATTACH)
		return random_attach();

	struct nl_msg *msg = request(cmd);

	if (cmd == CGPERF_CMD_OPEN && one_in(2))
		nla_put_u32(msg, CGPERF_A_CPUS, below(3));
	if (cmd == CGPERF_CMD_ADD_EVENT)
		put_event(msg, random_event());
	if (cmd == CGPERF_CMD_ACK)
		nla_put_u64(msg, CGPERF_A_SEQ, below(4));
	return msg;
}

static void damage(struct nl_msg *msg)
{
	struct nlmsghdr *header = nlmsg_hdr(msg);
	size_t length = nlmsg_attrlen(header, GENL_HDRLEN);
	uint8_t *bytes = (uint8_t *)nlmsg_attrdata(header, GENL_HDRLEN);
	size_t at = length ? below(length) : 0;

	if (!length || one_in(3))
		put_random_attribute(msg, 0);
	else if (one_in(4))
		header->nlmsg_len -= NLA_ALIGN(at + 1);
	else
		bytes[at] ^= 1 << below(8);
}

/* Starting is rare, since it ends a session's setting up. */
static uint8_t random_command(void)
{
	uint8_t cmd = one_in(2) ? CGPERF_CMD_ADD_EVENT + below(2) : below(CGPERF_CMD_MAX + 2);

	return cmd == CGPERF_CMD_START && one_in(2) ? CGPERF_CMD_OPEN : cmd;
}

void run_random(const long *args)
{
	struct nl_sock *witness = count_faults(make_cgroup("witness"), 0), *socks[NR_SOCKETS];
	long accepted[CGPERF_CMD_MAX + 2] = { };

	srandom(args[0]);
	cgroups = make_cgroups("c", NR_CGROUPS);
	for (int i = 0; i < NR_SOCKETS; i++)
		socks[i] = connect_client();

	for (long n = 0; n < args[1]; n++) {
		struct nl_sock **sock = &socks[below(NR_SOCKETS)];
		uint8_t cmd = random_command();
		struct nl_msg *msg = plausible_request(cmd);

		while (one_in(3))
			damage(msg);

		int error = ask(*sock, msg);

		if (error && !*explanation && cmd && cmd <= CGPERF_CMD_MAX)
			errx(1, "message %ld: %s, with no reason", n, strerrorname_np(error));
		accepted[cmd] += !error;
		if (one_in(20))
			fault_in(numbered("c", below(NR_CGROUPS)), 1);
		if (one_in(80)) {
			nl_socket_free(*sock);
			*sock = connect_client();
			check_counts(witness, "witness");
		}
	}

	printf("accepted, by command:");
	for (int cmd = CGPERF_CMD_OPEN; cmd <= CGPERF_CMD_MAX; cmd++) {
		printf(" %ld", accepted[cmd]);
		check(accepted[cmd]);
	}
	printf("\n");
	for (int i = 0; i < NR_SOCKETS; i++)
		nl_socket_free(socks[i]);
	check(count_attached() == 1);
	check_counts(witness, "witness");
}
