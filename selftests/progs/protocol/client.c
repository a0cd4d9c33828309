// SPDX-License-Identifier: GPL-2.0
/* Requests and their answers. libnl folds errors together, so acks are read here. */

#include <netlink/genl/ctrl.h>
#include <stdlib.h>
#include <string.h>

#include "client.h"

int family;
__thread char explanation[256];

/* Port 0 lets libnl choose. */
struct nl_sock *connect_at(uint32_t port)
{
	struct nl_sock *sock = nl_socket_alloc();
	int on = 1;

	check(sock);
	if (port)
		nl_socket_set_local_port(sock, port);
	check(!genl_connect(sock));
	check(!setsockopt(nl_socket_get_fd(sock), SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on)));
	check(!setsockopt(nl_socket_get_fd(sock), SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on)));
	if (family <= 0)
		family = genl_ctrl_resolve(sock, CGPERF_FAMILY_NAME);
	return sock;
}

struct nl_sock *connect_client(void)
{
	struct nl_sock *sock = connect_at(0);

	if (family <= 0)
		errx(1, "the module is not loaded");
	return sock;
}

struct nl_msg *request_of_size(uint8_t cmd, size_t size)
{
	bool dump = cmd == CGPERF_CMD_SNAPSHOT || cmd == CGPERF_CMD_GET_CPUS ||
		    cmd == CGPERF_CMD_GET_GROUPS || cmd == CGPERF_CMD_GET_CHANGES;
	struct nl_msg *msg = nlmsg_alloc_size(size);

	check(msg && genlmsg_put(msg, NL_AUTO_PORT, NL_AUTO_SEQ, family, 0, dump ? NLM_F_DUMP : 0,
				 cmd, CGPERF_FAMILY_VERSION));
	return msg;
}

struct nl_msg *request(uint8_t cmd)
{
	return request_of_size(cmd, 16384);
}

/* Frees @msg. */
int send_request(struct nl_sock *sock, struct nl_msg *msg)
{
	int error = nl_send_auto(sock, msg) < 0 ? errno : 0;

	nlmsg_free(msg);
	explanation[0] = '\0';
	return error;
}

/* Both kinds of last message begin with an error, and end with the extended ack. */
static int read_verdict(const struct nlmsghdr *header)
{
	int size = header->nlmsg_type == NLMSG_ERROR ? sizeof(struct nlmsgerr) : sizeof(int);
	struct nlattr *text = NULL;

	if (header->nlmsg_flags & NLM_F_ACK_TLVS)
		text = nlmsg_find_attr((struct nlmsghdr *)header, size, NLMSGERR_ATTR_MSG);
	if (text)
		nla_strlcpy(explanation, text, sizeof(explanation));
	return -*(int *)nlmsg_data(header);
}

static void read_attributes(struct nlmsghdr *header, reader_fn *reader, void *data)
{
	struct nlattr *attr;
	int left;

	check(header->nlmsg_len <= CGPERF_MAX_MESSAGE);
	nlmsg_for_each_attr(attr, header, GENL_HDRLEN, left)
		if (reader && (header->nlmsg_type != family || nla_type(attr) != CGPERF_A_PAD))
			reader(attr, data);
	check(!left);
}

/* Read one datagram, and pass each top-level attribute to @reader. */
int receive(struct nl_sock *sock, reader_fn *reader, void *data)
{
	struct sockaddr_nl peer;
	unsigned char *buffer;
	int result = MORE;
	int left = nl_recv(sock, &peer, &buffer, NULL);

	if (left <= 0)
		return errno;
	for (struct nlmsghdr *header = (void *)buffer; nlmsg_ok(header, left);
	     header = nlmsg_next(header, &left)) {
		if (header->nlmsg_type == NLMSG_ERROR || header->nlmsg_type == NLMSG_DONE)
			result = read_verdict(header);
		else
			read_attributes(header, reader, data);
	}
	free(buffer);
	return result;
}

int receive_all(struct nl_sock *sock, reader_fn *reader, void *data)
{
	int result;

	do
		result = receive(sock, reader, data);
	while (result == MORE);
	return result;
}

int ask_reading(struct nl_sock *sock, struct nl_msg *msg, reader_fn *reader, void *data)
{
	return send_request(sock, msg) ?: receive_all(sock, reader, data);
}

int ask(struct nl_sock *sock, struct nl_msg *msg)
{
	return ask_reading(sock, msg, NULL, NULL);
}

void expect_at(const char *file, int line, int result, int error, const char *text)
{
	if (result == error && (!text || (*explanation && strstr(explanation, text))))
		return;
	errx(1, "%s:%d: got %s '%s', expected %s '%s'", file, line, strerrorname_np(result),
	     explanation, strerrorname_np(error), text ?: "");
}
