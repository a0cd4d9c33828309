// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <netdb.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/serve/listen.h"
#include "util/parse.h"

/* Returns the socket, or a negative errno. */
static int open_socket(const struct addrinfo *at)
{
	int fd = socket(at->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	int on = 1, off = 0;

	if (fd < 0)
		return -errno;
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
	if (at->ai_family == AF_INET6)
		setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof(off));
	if (!bind(fd, at->ai_addr, at->ai_addrlen) && !listen(fd, SOMAXCONN))
		return fd;

	int error = errno;

	close(fd);
	return -error;
}

/* Returns the socket; or a negative errno, and sets @why. */
static int open_host(const char *host, const char *port, const char **why)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	struct addrinfo *found = NULL;
	int ret = getaddrinfo(host, port, &hints, &found);

	if (ret) {
		*why = gai_strerror(ret);
		return -EINVAL;
	}
	ret = -EADDRNOTAVAIL;
	for (const struct addrinfo *at = found; at; at = at->ai_next)
		if (ret == -EADDRNOTAVAIL || ret == -EAFNOSUPPORT)
			ret = open_socket(at);
	freeaddrinfo(found);
	if (ret < 0)
		*why = strerror(-ret);
	return ret;
}

static char *bound_address(int fd)
{
	struct sockaddr_storage address = {};
	socklen_t length = sizeof(address);
	char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";

	getsockname(fd, (struct sockaddr *)&address, &length);
	getnameinfo((struct sockaddr *)&address, length, host, sizeof(host), port, sizeof(port),
		    NI_NUMERICHOST | NI_NUMERICSERV);
	return xasprintf(address.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
}

static bool is_bracketed(const char *address, const char *colon)
{
	return address[0] == '[' && colon[-1] == ']';
}

int listen_check(const char *address)
{
	const char *colon = strrchr(address, ':');
	u64 port = 0;

	if (!colon || !parse_u64(colon + 1, 10, &port) || port > UINT16_MAX ||
	    (!is_bracketed(address, colon) && strchr(address, ':') != colon))
		return pr_err("--listen takes ADDRESS:PORT, such as 127.0.0.1:9724, [::1]:9724 or :9724, not '%s'",
			      address);
	return 0;
}

int listen_on(const char *address, char **bound)
{
	const char *colon = strrchr(address, ':'), *why = NULL;
	bool bracketed = is_bracketed(address, colon);
	char *host = xstrndup(address + bracketed, colon - address - 2 * bracketed);
	int fd = open_host(*host ? host : "::", colon + 1, &why);

	if (!*host && fd == -EAFNOSUPPORT)
		fd = open_host("0.0.0.0", colon + 1, &why);
	free(host);
	if (fd < 0)
		return pr_err("cannot listen on %s: %s", address, why);
	*bound = bound_address(fd);
	return fd;
}
