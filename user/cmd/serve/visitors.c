// SPDX-License-Identifier: GPL-2.0
#include <netinet/in.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <linux/tcp.h>

#include "cmd/serve/visitors.h"

/* A visitor keeps up if it takes this many bytes a second, give or take the slack. */
#define LEAST_RATE	65536
#define SLACK_NS	NSEC_PER_SEC

/* This takes in the free places, which have no page. */
#define for_each_visitor(v, visitors) \
	for (struct visitor *v = (visitors)->all; v < (visitors)->all + VISITORS_MAX; v++)

struct visitor *visitors_find(struct visitors *visitors, const void *connection)
{
	for_each_visitor(visitor, visitors)
		if (visitor->connection == connection)
			return visitor;
	return NULL;
}

void visitors_add(struct visitors *visitors, const void *connection, int fd, u64 now)
{
	struct visitor *place = visitors_find(visitors, NULL);

	if (!place)
		return;
	*place = (struct visitor){ .connection = connection, .fd = fd, .due = now + SLACK_NS };
	visitors->count++;
}

void visitors_remove(struct visitors *visitors, struct visitor *visitor)
{
	*visitor = (struct visitor){};
	visitors->count--;
}

u64 visitor_waited(const struct visitor *visitor)
{
	struct tcp_info info = {};

	getsockopt(visitor->fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){ sizeof(info) });
	return info.tcpi_last_data_recv * NSEC_PER_MSEC;
}

void visitor_begin_page(struct visitor *visitor, u64 page, u64 now)
{
	visitor->page = page;
	visitor->due = now + SLACK_NS;
}

static void cut(struct visitors *visitors, struct visitor *visitor)
{
	/* Without the reset, the kernel would keep what is unsent. */
	setsockopt(visitor->fd, SOL_SOCKET, SO_LINGER, &(struct linger){ 1, 0 },
		   sizeof(struct linger));
	shutdown(visitor->fd, SHUT_RDWR);
	visitors_remove(visitors, visitor);
	visitors->nr_cut++;
}

/*
 * Gives the visitor time for the bytes that it has taken since the last look. Returns
 * whether it has more to come: the end of a page waits in the socket, after it is sent.
 */
static bool look_at(struct visitor *visitor, u64 now)
{
	struct tcp_info info = { .tcpi_bytes_acked = visitor->taken };

	getsockopt(visitor->fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){ sizeof(info) });

	u64 earned = (info.tcpi_bytes_acked - visitor->taken) * (NSEC_PER_SEC / LEAST_RATE);
	bool queued = info.tcpi_unacked || info.tcpi_notsent_bytes;

	visitor->taken = info.tcpi_bytes_acked;
	visitor->due = MIN(visitor->due + earned, now + SLACK_NS);
	/* It has all that it was sent, so the server is the slow one. */
	if (visitor->page && !queued)
		visitor->due = now + SLACK_NS;
	return visitor->page || queued;
}

/*
 * Idle clients must not keep a scraper out, so they go first; then slow ones. A new one
 * has a moment to ask, unless the idle are a crowd by themselves.
 */
static struct visitor *least_deserving(struct visitors *visitors, u64 now)
{
	struct visitor *idlest = NULL, *slowest = NULL;
	size_t nr_idle = 0;

	for_each_visitor(visitor, visitors) {
		if (!visitor->connection)
			continue;

		bool reading = look_at(visitor, now);
		struct visitor **worst = reading ? &slowest : &idlest;

		nr_idle += !reading;
		if (!*worst || visitor->due < (*worst)->due)
			*worst = visitor;
	}
	if (idlest && (idlest->due < now || nr_idle >= VISITORS_CROWD))
		return idlest;
	return slowest && slowest->due < now ? slowest : NULL;
}

void visitors_thin_out(struct visitors *visitors, u64 now)
{
	while (visitors->count > VISITORS_CROWD) {
		struct visitor *visitor = least_deserving(visitors, now);

		if (!visitor)
			return;
		cut(visitors, visitor);
	}
}

/* The oldest version after number @page that is still being sent, or 0. */
static u64 held_after(struct visitors *visitors, u64 page)
{
	u64 oldest = 0;

	for_each_visitor(visitor, visitors)
		if (visitor->page > page && (!oldest || visitor->page < oldest))
			oldest = visitor->page;
	return oldest;
}

static bool has_fast_reader(struct visitors *visitors, u64 page, u64 now)
{
	bool found = false;

	for_each_visitor(visitor, visitors)
		if (visitor->page == page && look_at(visitor, now))
			found |= visitor->due >= now;
	return found;
}

bool visitors_make_room_for_page(struct visitors *visitors, u64 now)
{
	u64 wasted = 0;
	int held = 0;

	/* Every reader is looked at, so that an early burst cannot excuse a long stall. */
	for (u64 page = held_after(visitors, 0); page; page = held_after(visitors, page)) {
		held++;
		if (!has_fast_reader(visitors, page, now) && !wasted)
			wasted = page;
	}
	if (held < VISITORS_MAX_PAGES)
		return true;
	if (!wasted)
		return false;
	for_each_visitor(visitor, visitors)
		if (visitor->page == wasted)
			cut(visitors, visitor);
	return true;
}
