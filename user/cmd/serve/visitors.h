/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The server's connections, and which of them are cut off when it runs short of room.
 * One that keeps up never is. Each @now is in ns, by a clock that stands still while the
 * server is too busy to send.
 */
#ifndef CGPERF_SERVE_VISITORS_H
#define CGPERF_SERVE_VISITORS_H

#include "util/util.h"

/* Beyond this number, connections that are idle or slow are cut. */
#define VISITORS_CROWD		64
/* Beyond this one, a new connection waits in the kernel's queue. */
#define VISITORS_MAX		(2 * VISITORS_CROWD)
/* No more versions of the page than this are ever being sent. */
#define VISITORS_MAX_PAGES	4

struct visitor {
	const void *connection;	/* NULL if the place is free, or it was cut */
	int fd;
	u64 page;		/* the version being sent, or 0 */
	u64 taken;		/* bytes that it had acknowledged at the last look */
	u64 due;		/* it is slow after this time, unless it takes more */
};

/* A zeroed list is empty. */
struct visitors {
	struct visitor all[VISITORS_MAX];
	size_t count;
	u64 nr_cut;
};

void visitors_add(struct visitors *visitors, const void *connection, int fd, u64 now);
/* Returns NULL if the connection was cut. */
struct visitor *visitors_find(struct visitors *visitors, const void *connection);
void visitors_remove(struct visitors *visitors, struct visitor *visitor);
/* Returns the ns since the last of its request reached the kernel. */
u64 visitor_waited(const struct visitor *visitor);
void visitor_begin_page(struct visitor *visitor, u64 page, u64 now);

/* Cuts connections while there are more than VISITORS_CROWD, and any deserves it. */
void visitors_thin_out(struct visitors *visitors, u64 now);
/* Returns whether another version of the page may be made, and cuts slow readers if need be. */
bool visitors_make_room_for_page(struct visitors *visitors, u64 now);

#endif
