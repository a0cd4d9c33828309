/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_SESSION_H
#define CGPERF_SESSION_H

#include "ledger/target.h"
#include "pmu/event.h"

/* An event as one session asked for it. Its place in the session is its EVENT_ID. */
struct cgperf_session_event {
	struct cgperf_event *event;
	bool exclude_idle;
	u64 advance;			/* under cgperf_count_lock */
};

/*
 * What one socket has set up. A request holds its socket open, and a dump does not
 * refer to the session, so the session needs no reference count.
 */
struct cgperf_session {
	struct list_head link;
	struct sock *sk;		/* held, so that no other socket gets its address */
	u32 portid;
	bool closed;			/* under the session list's lock */
	struct llist_node orphan;	/* once closed, while it waits to be ended */
	u64 serial;
	struct pid *opener;
	struct cpumask cpus;
	u32 max_overhead;		/* in millionths of a CPU; 0 for no limit */
	u32 turn_factor;		/* see CGPERF_A_TURN_FACTOR */

	/* Under cgperf_config_lock, and fixed once the session has started. */
	bool started;
	u32 nr_targets, nr_groups;
	DECLARE_EVENT_SET(used);	/* the events of its groups */
	unsigned int nr_events;
	struct cgperf_session_event events[CGPERF_MAX_EVENTS];

	/* Under cgperf_count_lock. */
	struct list_head counting;	/* empty until the start */
	u64 began;
	u64 spent;			/* see CGPERF_A_HEADER_SPENT */
	u32 read_ns;
	struct cgperf_ledger ledger;
};

/* Oldest first. Walk it under cgperf_config_lock. */
extern struct list_head cgperf_sessions;

int cgperf_session_open(struct sock *sk, u32 portid, const struct nlattr *cpus, u32 max_overhead,
			u32 turn_factor, struct netlink_ext_ack *extack);
struct cgperf_session *cgperf_session_find(const struct sock *sk);
void cgperf_session_dump_freed(const struct sock *sk);
int cgperf_session_add_event(struct cgperf_session *session, const struct cgperf_event_key *key,
			     struct cpumask *cpus, struct netlink_ext_ack *extack);
struct cgperf_session *cgperf_session_claim(const struct net *net, u32 portid);
void cgperf_session_free(struct cgperf_session *session);

#endif /* CGPERF_SESSION_H */
