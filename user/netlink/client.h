/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A client is one socket to the module, and so has at most one session. A call
 * that fails returns -1 after one line on stderr.
 */
#ifndef CGPERF_NETLINK_CLIENT_H
#define CGPERF_NETLINK_CLIENT_H

#include "netlink/reply.h"
#include "util/parse.h"

/* No more cgroup ids than this fit in one netlink attribute. */
#define CLIENT_MAX_CGROUPS	8000
#define CLIENT_MASK_WORDS	(CPU_LIMIT / 64)

/* The caller deals with these refusals, so they come without a message. */
enum {
	CLIENT_UNSUPPORTED = 1,
	CLIENT_NO_CGROUP,
};

struct client_group {
	const u32 *event_ids;
	size_t nr_events;
	bool pinned;
};

struct client_attach {
	const struct client_group *groups;
	size_t nr_groups;
	u32 breakdown;
};

struct client;

/*
 * Returns NULL, after a message, if the module is missing or speaks another version, or if
 * perf_event_open() refuses us. All clients must be used by one thread.
 */
struct client *client_connect(void);
/* Ends the session. @client may be NULL. */
void client_close(struct client *client);

/* An empty list means every CPU, now and later. A @max_overhead of 0 means no limit. */
int client_open(struct client *client, const struct cpu_list *cpus, u32 max_overhead, u32 turn_factor);
/*
 * Sets a bit in @cpus for each online CPU of the session that has the event. May return
 * CLIENT_UNSUPPORTED. @label is for messages.
 */
int client_add_event(struct client *client, const struct reply_event *event, const char *label,
		     u32 *id, u64 cpus[CLIENT_MASK_WORDS]);
/* May return CLIENT_NO_CGROUP, with nothing attached. */
int client_attach(struct client *client, const struct client_attach *attach, const u64 *cgroups,
		  size_t nr_cgroups, u32 *first_target);
int client_start(struct client *client);
int client_ack(struct client *client, u64 seq);

/* @command is any dump. */
int client_dump(struct client *client, u8 command, reply_fn *handle, void *ctx);

#endif
