// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <libmnl/libmnl.h>
#include <linux/genetlink.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/family.h>
#include <netlink/genl/genl.h>

#include "netlink/admission.h"
#include "netlink/client.h"

/* The largest request is an attach: all its cgroups, and a pinned group for each event. */
#define REQUEST_SIZE	(CLIENT_MAX_CGROUPS * sizeof(u64) + CGPERF_MAX_EVENTS * 16 + 256)

struct client {
	struct mnl_socket *socket;
	u16 family;
	u32 seq;
	struct reply_stream stream;
	u32 request[REQUEST_SIZE / sizeof(u32)];
	u32 buffer[CGPERF_MAX_MESSAGE / sizeof(u32)];
};

static int usable_id(struct genl_family *family)
{
	if (!family)
		return pr_err("the cgperf module is not loaded: run 'modprobe cgperf' or 'insmod cgperf.ko'");
	if (genl_family_get_version(family) != CGPERF_FAMILY_VERSION)
		return pr_err("the module speaks protocol version %u and this tool version %d: use a tool and a module of one release",
			      genl_family_get_version(family), CGPERF_FAMILY_VERSION);
	return genl_family_get_id(family);
}

static int family_find(void)
{
	struct nl_sock *socket = xcheck(nl_socket_alloc());
	struct nl_cache *families = NULL;
	int err = genl_connect(socket) ?: genl_ctrl_alloc_cache(socket, &families);

	nl_socket_free(socket);
	if (err)
		return pr_err("cannot list the generic netlink families: %s", nl_geterror(err));

	struct genl_family *family = genl_ctrl_search_by_name(families, CGPERF_FAMILY_NAME);
	int id = usable_id(family);

	genl_family_put(family);
	nl_cache_free(families);
	return id;
}

struct client *client_connect(void)
{
	int family = family_find(), on = 1;

	if (family < 0 || admission_fd() < 0)
		return NULL;

	struct client *client = xcalloc(1, sizeof(*client));

	client->family = family;
	client->socket = mnl_socket_open2(NETLINK_GENERIC, SOCK_CLOEXEC);
	if (!client->socket || mnl_socket_bind(client->socket, 0, MNL_SOCKET_AUTOPID) ||
	    mnl_socket_setsockopt(client->socket, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    mnl_socket_setsockopt(client->socket, NETLINK_CAP_ACK, &on, sizeof(on))) {
		pr_err("cannot open a netlink socket: %s", strerror(errno));
		client_close(client);
		return NULL;
	}
	return client;
}

void client_close(struct client *client)
{
	if (client && client->socket)
		mnl_socket_close(client->socket);
	free(client);
}

static struct nlmsghdr *begin(struct client *client, u8 command, u16 flags)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(client->request);
	struct genlmsghdr *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	request->nlmsg_type = client->family;
	request->nlmsg_flags = NLM_F_REQUEST | flags;
	request->nlmsg_seq = ++client->seq;
	header->cmd = command;
	header->version = CGPERF_FAMILY_VERSION;
	if (command == CGPERF_CMD_OPEN || command == CGPERF_CMD_GET_CPUS ||
	    command == CGPERF_CMD_GET_GROUPS)
		mnl_attr_put_u32(request, CGPERF_A_PERF_FD, admission_fd());
	return request;
}

/* Sends the request and takes its whole answer. Returns an errno. */
static int exchange(struct client *client, reply_fn *handle, void *ctx)
{
	const struct nlmsghdr *request = (const void *)client->request;
	struct reply_stream *stream = &client->stream;

	*stream = (struct reply_stream){ .seq = client->seq, .handle = handle, .ctx = ctx };
	if (mnl_socket_sendto(client->socket, request, request->nlmsg_len) < 0)
		return errno;
	while (!stream->done) {
		ssize_t length = mnl_socket_recvfrom(client->socket, client->buffer,
						     sizeof(client->buffer));

		if (length >= 0)
			reply_parse(stream, client->buffer, length);
		else if (errno != EINTR)
			return errno;
	}
	return stream->error;
}

/* Says why @doing failed, if it did. */
static int conclude(const struct client *client, int error, const char *doing)
{
	const char *reason = client->stream.reason;

	if (client->stream.rejected)
		return -1;
	if (error == EPERM && (!*reason || strstr(reason, "CAP_PERFMON")))
		return pr_err("permission denied: run as root, or with CAP_PERFMON");
	if (error == EINVAL && strstr(reason, "Unknown attribute"))
		return pr_err("the loaded module is older than this tool: end other runs, then 'modprobe -r cgperf' and load it again");
	if (error == EBADMSG && !*reason)
		return pr_err("cannot %s: the module's reply is malformed; use a tool and a module of one release",
			      doing);
	if (error)
		return pr_err("cannot %s: %s", doing, *reason ? reason : strerror(error));
	return 0;
}

/* What ADD_EVENT and ATTACH reply with. */
struct answer {
	u32 number;
	u64 *cpus;		/* where the mask goes; NULL if none is expected, or it has come */
};

static int take_answer(void *ctx, const struct reply *reply)
{
	struct answer *answer = ctx;

	if (reply->type != CGPERF_A_CPU_MASK) {
		answer->number = reply->number;
	} else if (answer->cpus) {
		for (size_t i = 0; i < CLIENT_MASK_WORDS; i++)
			answer->cpus[i] = i < reply->cpu_mask.count ?
					  reply_value(&reply->cpu_mask, i) : 0;
		answer->cpus = NULL;
	}
	return 0;
}

static int exchange_for_answer(struct client *client, struct answer *answer)
{
	answer->number = REPLY_ABSENT;
	return exchange(client, take_answer, answer) ?: answer->number == REPLY_ABSENT ? EBADMSG : 0;
}

int client_open(struct client *client, const struct cpu_list *cpus, u32 max_overhead, u32 turn_factor)
{
	struct nlmsghdr *request = begin(client, CGPERF_CMD_OPEN, NLM_F_ACK);

	if (cpus->count)
		mnl_attr_put(request, CGPERF_A_CPUS, cpus->count * sizeof(u32), cpus->cpus);
	if (max_overhead)
		mnl_attr_put_u32(request, CGPERF_A_MAX_OVERHEAD, max_overhead);
	if (turn_factor > 1)
		mnl_attr_put_u32(request, CGPERF_A_TURN_FACTOR, turn_factor);
	return conclude(client, exchange(client, NULL, NULL), "open a session");
}

int client_add_event(struct client *client, const struct reply_event *event, const char *label,
		     u32 *id, u64 cpus[CLIENT_MASK_WORDS])
{
	struct nlmsghdr *request = begin(client, CGPERF_CMD_ADD_EVENT, NLM_F_ACK);
	struct nlattr *nest = mnl_attr_nest_start(request, CGPERF_A_EVENT);

	mnl_attr_put_u32(request, CGPERF_A_EVENT_TYPE, event->type);
	mnl_attr_put_u64(request, CGPERF_A_EVENT_CONFIG, event->config);
	mnl_attr_put_u64(request, CGPERF_A_EVENT_CONFIG1, event->config1);
	mnl_attr_put_u64(request, CGPERF_A_EVENT_CONFIG2, event->config2);
	mnl_attr_put_u32(request, CGPERF_A_EVENT_EXCLUDE, event->exclude);
	mnl_attr_nest_end(request, nest);

	struct answer answer = { .cpus = cpus };
	int error = exchange_for_answer(client, &answer);

	*id = answer.number;
	if (!error && answer.cpus)
		error = EBADMSG;
	if (error == EOPNOTSUPP)
		return CLIENT_UNSUPPORTED;

	char *doing = xasprintf("count '%s'", label);

	error = conclude(client, error, doing);
	free(doing);
	return error;
}

int client_attach(struct client *client, const struct client_attach *attach, const u64 *cgroups,
		  size_t nr_cgroups, u32 *first_target)
{
	struct nlmsghdr *request = begin(client, CGPERF_CMD_ATTACH, NLM_F_ACK);
	size_t nr_events = 0;

	for (size_t i = 0; i < attach->nr_groups; i++)
		nr_events += attach->groups[i].nr_events;
	if (nr_events > CGPERF_MAX_EVENTS)
		return pr_err("cannot count %zu events in one cgroup: the limit is %d",
			      nr_events, CGPERF_MAX_EVENTS);

	mnl_attr_put(request, CGPERF_A_CGROUPS, nr_cgroups * sizeof(*cgroups), cgroups);
	mnl_attr_put_u32(request, CGPERF_A_BREAKDOWN, attach->breakdown);
	for (size_t i = 0; i < attach->nr_groups; i++) {
		const struct client_group *group = &attach->groups[i];
		struct nlattr *nest = mnl_attr_nest_start(request, CGPERF_A_GROUP);

		mnl_attr_put(request, CGPERF_A_GROUP_EVENTS, group->nr_events * sizeof(u32),
			     group->event_ids);
		if (group->pinned)
			mnl_attr_put(request, CGPERF_A_GROUP_PINNED, 0, "");
		mnl_attr_nest_end(request, nest);
	}

	struct answer answer = {};
	int error = exchange_for_answer(client, &answer);

	*first_target = answer.number;
	return error == ENOENT ? CLIENT_NO_CGROUP : conclude(client, error, "attach the events");
}

int client_start(struct client *client)
{
	begin(client, CGPERF_CMD_START, NLM_F_ACK);
	return conclude(client, exchange(client, NULL, NULL), "start counting");
}

int client_ack(struct client *client, u64 seq)
{
	mnl_attr_put_u64(begin(client, CGPERF_CMD_ACK, NLM_F_ACK), CGPERF_A_SEQ, seq);
	return conclude(client, exchange(client, NULL, NULL), "acknowledge a snapshot");
}

int client_dump(struct client *client, u8 command, reply_fn *handle, void *ctx)
{
	begin(client, command, NLM_F_DUMP);
	return conclude(client, exchange(client, handle, ctx), "read from the module");
}
