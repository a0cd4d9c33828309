// SPDX-License-Identifier: GPL-2.0
/* Requests that break the rules. Each is refused with a reason, and changes nothing. */

#include <string.h>

#include "snapshot.h"
#include "tests.h"

#define ANY_REASON	""

static const char zeros[UINT16_MAX - 2 * NLA_HDRLEN];

/* The attributes of a fixed size. @nest is 0 at the top level. */
static const struct fixed {
	uint8_t cmd;
	int nest, type, size;
} fixed[] = {
	{ CGPERF_CMD_ADD_EVENT, CGPERF_A_EVENT, CGPERF_A_EVENT_TYPE, 4 },
	{ CGPERF_CMD_ADD_EVENT, CGPERF_A_EVENT, CGPERF_A_EVENT_CONFIG, 8 },
	{ CGPERF_CMD_ADD_EVENT, CGPERF_A_EVENT, CGPERF_A_EVENT_CONFIG1, 8 },
	{ CGPERF_CMD_ADD_EVENT, CGPERF_A_EVENT, CGPERF_A_EVENT_CONFIG2, 8 },
	{ CGPERF_CMD_ADD_EVENT, CGPERF_A_EVENT, CGPERF_A_EVENT_EXCLUDE, 4 },
	{ CGPERF_CMD_ATTACH, 0, CGPERF_A_BREAKDOWN, 4 },
	{ CGPERF_CMD_ATTACH, CGPERF_A_GROUP, CGPERF_A_GROUP_PINNED, 0 },
	{ CGPERF_CMD_ACK, 0, CGPERF_A_SEQ, 8 },
	{ CGPERF_CMD_OPEN, 0, CGPERF_A_PERF_FD, 4 },
	{ CGPERF_CMD_GET_GROUPS, 0, CGPERF_A_PERF_FD, 4 },
};

/* Add @copies attributes of @size zero bytes, in a new @nest unless that is 0. */
static struct nl_msg *add(struct nl_msg *msg, int nest, int type, int size, int copies)
{
	struct nlattr *start = nest ? nla_nest_start(msg, nest | NLA_F_NESTED) : NULL;

	while (copies--)
		check(!nla_put(msg, type, size, zeros));
	if (start)
		nla_nest_end(msg, start);
	return msg;
}

static struct nl_msg *only(uint8_t cmd, int nest, int type, int size)
{
	return add(request_of_size(cmd, 2 * sizeof(zeros)), nest, type, size, 1);
}

/* A refusal must have left the session as it was: with one event, and no group. */
static void check_untouched(struct nl_sock *sock, uint32_t event)
{
	check(!count_attached());
	succeed(attach(sock, make_cgroup("a"), 0, event));
	succeed(ask_plainly(sock, CGPERF_CMD_START));
	check_counts(sock, "a");
}

/* Cut short at every byte. Only a cut between two attributes gets past the policy. */
static void cut_everywhere(struct nl_sock *sock, uint8_t cmd, uint32_t event)
{
	for (uint32_t length = NLMSG_HDRLEN;; length++) {
		struct nl_msg *msg = good_request(cmd, event);

		if (length == nlmsg_hdr(msg)->nlmsg_len) {
			nlmsg_free(msg);
			return;
		}
		nlmsg_hdr(msg)->nlmsg_len = length;
		expect(ask(sock, msg), EINVAL, length < NLMSG_HDRLEN + GENL_HDRLEN ? NULL : ANY_REASON);
	}
}

void run_truncated(const long *args)
{
	uint32_t event;
	struct nl_sock *sock = open_with_faults(&event);

	for (const struct fixed *f = fixed; f < fixed + ARRAY_SIZE(fixed); f++)
		for (int size = 0; size < f->size; size++)
			check(ask(sock, only(f->cmd, f->nest, f->type, size)) && *explanation);
	cut_everywhere(sock, CGPERF_CMD_ADD_EVENT, event);
	cut_everywhere(sock, CGPERF_CMD_ATTACH, event);
	cut_everywhere(sock, CGPERF_CMD_ACK, event);

	expect(ask(connect_client(), only(CGPERF_CMD_OPEN, 0, CGPERF_A_CPUS, 0)), ERANGE, ANY_REASON);
	expect(ask(connect_client(), only(CGPERF_CMD_OPEN, 0, CGPERF_A_CPUS, 6)), EINVAL, "32-bit");
	expect(ask(sock, add(good_request(CGPERF_CMD_ATTACH, event), CGPERF_A_GROUP,
			     CGPERF_A_GROUP_EVENTS, 6, 1)), EINVAL, "32-bit");
	expect(ask(sock, add(only(CGPERF_CMD_ATTACH, 0, CGPERF_A_CGROUPS, 12), CGPERF_A_GROUP,
			     CGPERF_A_GROUP_EVENTS, 4, 1)), EINVAL, "64-bit");
	check_untouched(sock, event);
}

void run_oversized(const long *args)
{
	uint32_t event;
	struct nl_sock *sock = open_with_faults(&event);

	for (const struct fixed *f = fixed; f < fixed + ARRAY_SIZE(fixed); f++) {
		int error = f->size ? EINVAL : ERANGE;

		expect(ask(sock, only(f->cmd, f->nest, f->type, f->size + 1)), error, ANY_REASON);
		expect(ask(sock, only(f->cmd, f->nest, f->type, 60000)), error, ANY_REASON);
	}

	/* An attribute that claims to be longer than its message, and then than its nest. */
	for (int depth = 0; depth < 2; depth++) {
		struct nl_msg *msg = good_request(CGPERF_CMD_ADD_EVENT, event);
		struct nlattr *attr = nlmsg_attrdata(nlmsg_hdr(msg), GENL_HDRLEN);

		attr[depth].nla_len = 4000;
		expect(ask(sock, msg), EINVAL, ANY_REASON);
	}
	expect(ask(sock, add(only(CGPERF_CMD_ATTACH, 0, CGPERF_A_CGROUPS, 8), CGPERF_A_GROUP,
			     CGPERF_A_GROUP_EVENTS, 60000, 1)), E2BIG, "events in a group");
	check_untouched(sock, event);
}

void run_repeated(const long *args)
{
	uint32_t event;
	struct nl_sock *sock = open_with_faults(&event);
	struct nl_msg *msg;

	for (const struct fixed *f = fixed; f < fixed + ARRAY_SIZE(fixed); f++)
		expect(ask(sock, add(request(f->cmd), f->nest, f->type, f->size, 2)), EINVAL, "once");
	expect(ask(connect_client(), add(request(CGPERF_CMD_OPEN), 0, CGPERF_A_CPUS, 4, 2)),
	       EINVAL, "once");
	expect(ask(sock, add(good_request(CGPERF_CMD_ATTACH, event), 0, CGPERF_A_CGROUPS, 8, 1)),
	       EINVAL, "once");
	expect(ask(sock, add(good_request(CGPERF_CMD_ATTACH, event), CGPERF_A_GROUP,
			     CGPERF_A_GROUP_EVENTS, 4, 2)), EINVAL, "once");
	msg = good_request(CGPERF_CMD_ADD_EVENT, event);
	put_event(msg, SOFTWARE(CPU_CLOCK));
	expect(ask(sock, msg), EINVAL, "once");
	check_untouched(sock, event);
}

static bool takes(uint8_t cmd, int type)
{
	switch (cmd) {
	case CGPERF_CMD_OPEN:
		return type == CGPERF_A_CPUS || type == CGPERF_A_MAX_OVERHEAD ||
		       type == CGPERF_A_PERF_FD || type == CGPERF_A_TURN_FACTOR;
	case CGPERF_CMD_GET_CPUS:
	case CGPERF_CMD_GET_GROUPS:
		return type == CGPERF_A_PERF_FD;
	case CGPERF_CMD_ADD_EVENT:
		return type == CGPERF_A_EVENT;
	case CGPERF_CMD_ATTACH:
		return type >= CGPERF_A_CGROUPS && type <= CGPERF_A_GROUP;
	default:
		return cmd == CGPERF_CMD_ACK && type == CGPERF_A_SEQ;
	}
}

void run_unknown(const long *args)
{
	uint32_t event;
	struct nl_sock *sock = open_with_faults(&event);
	struct nl_msg *msg;

	for (int cmd = CGPERF_CMD_OPEN; cmd <= CGPERF_CMD_MAX; cmd++) {
		for (int type = 0; type <= CGPERF_A_MAX + 1; type++)
			if (!takes(cmd, type))
				expect(ask(sock, add(good_request(cmd, event), 0, type, 4, 1)), EINVAL,
				       ANY_REASON);
		expect(ask(sock, add(good_request(cmd, event), 0, 0x3fff, 4, 1)), EINVAL, ANY_REASON);

		/* A dump of what is not one, and the reverse. */
		msg = good_request(cmd, event);
		nlmsg_hdr(msg)->nlmsg_flags ^= NLM_F_DUMP;
		expect(ask(sock, msg), EOPNOTSUPP, NULL);
	}
	expect(ask(sock, only(CGPERF_CMD_ADD_EVENT, CGPERF_A_EVENT, CGPERF_A_EVENT_MAX + 1, 4)),
	       EINVAL, "nknown");
	expect(ask(sock, add(good_request(CGPERF_CMD_ATTACH, event), CGPERF_A_GROUP,
			     CGPERF_A_GROUP_MAX + 1, 4, 1)), EINVAL, "nknown");
	expect(ask_plainly(sock, 0), EOPNOTSUPP, NULL);
	expect(ask_plainly(sock, CGPERF_CMD_MAX + 1), EOPNOTSUPP, NULL);
	check_untouched(sock, event);
}

void run_bad_values(const long *args)
{
	uint64_t root = cgroup_id(""), removed = make_cgroup("removed");
	uint32_t event, id;
	struct nl_sock *sock = open_with_faults(&event);
	struct nl_msg *msg = request(CGPERF_CMD_OPEN);

	nla_put_u32(msg, CGPERF_A_CPUS, UINT32_MAX);
	expect(ask(connect_client(), msg), EINVAL, "no such CPU");

	expect(ask_plainly(sock, CGPERF_CMD_ADD_EVENT), EINVAL, "type");
	expect(add_event(sock, (struct event){ .type = 9999 }, &id), EOPNOTSUPP, "can count");
	expect(add_event(sock, SOFTWARE(MAX + 100), &id), EOPNOTSUPP, "can count");
	expect(add_event(sock, (struct event){ .exclude = CGPERF_EXCLUDE_GUEST << 1 }, &id), EINVAL,
	       ANY_REASON);

	remove_cgroup("removed");
	expect(attach(sock, removed, 0, event), ENOENT, "no such cgroup");
	expect(attach(sock, UINT64_MAX, 0, event), ENOENT, "no such cgroup");
	/* The id of one of the root's files. */
	expect(attach(sock, root + 1, 0, event), ENOENT, "no such cgroup");
	expect(attach(sock, root, CGPERF_BREAKDOWN_WAITS << 1, event), EINVAL, ANY_REASON);
	expect(attach(sock, root, CGPERF_BREAKDOWN_WAITS, event), EINVAL, "by cgroup too");
	expect(attach(sock, 0, CGPERF_BREAKDOWN_CGROUP, event), EINVAL, "by CPU only");
	expect(attach(sock, root, 0, event + 1), EINVAL, "no event with that id");
	expect(attach(sock, root, 0, UINT32_MAX), EINVAL, "no event with that id");
	expect(ask(sock, attach_request(&root, 1, 0)), EINVAL, "a group");
	check_untouched(sock, event);
}
