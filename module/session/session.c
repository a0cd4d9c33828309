// SPDX-License-Identifier: GPL-2.0
/* A session begins with its socket's OPEN request, and ends when that socket is closed. */
#include <linux/module.h>
#include <linux/slab.h>
#include <net/netlink.h>
#include <net/sock.h>

#include "base/locks.h"
#include "session/session.h"

/*
 * The list changes under both list_lock and cgperf_config_lock. Closing an unrelated
 * socket takes only the first, so it never waits for a run.
 */
LIST_HEAD(cgperf_sessions);
static DEFINE_SPINLOCK(list_lock);

/* Under cgperf_config_lock. */
static unsigned int nr_sessions;
static u64 last_serial;

static struct cgperf_session *find_locked(const struct sock *sk)
{
	struct cgperf_session *session;

	list_for_each_entry(session, &cgperf_sessions, link)
		if (session->sk == sk)
			return session;
	return NULL;
}

/* The caller is a request on @sk, and so keeps the session from ending. */
struct cgperf_session *cgperf_session_find(const struct sock *sk)
{
	struct cgperf_session *session;

	spin_lock(&list_lock);
	session = find_locked(sk);
	spin_unlock(&list_lock);
	return session;
}

/* A dump can outlive its socket's session. Only list_lock keeps the session here. */
void cgperf_session_dump_freed(const struct sock *sk)
{
	struct cgperf_session *session;

	spin_lock(&list_lock);
	session = find_locked(sk);
	if (session)
		WRITE_ONCE(session->ledger.dump_bytes, 0);
	spin_unlock(&list_lock);
}

static int read_cpus(struct cpumask *mask, const struct nlattr *attr,
		     struct netlink_ext_ack *extack)
{
	const u32 *cpus;

	if (!attr) {
		cpumask_copy(mask, cpu_possible_mask);
		return 0;
	}
	if (nla_len(attr) % sizeof(*cpus)) {
		NL_SET_ERR_MSG_ATTR(extack, attr, "CPUs are an array of 32-bit numbers");
		return -EINVAL;
	}
	cpus = nla_data(attr);
	for (unsigned int i = 0; i < nla_len(attr) / sizeof(*cpus); i++) {
		if (cpus[i] >= nr_cpu_ids || !cpu_possible(cpus[i])) {
			NL_SET_ERR_MSG_ATTR(extack, attr, "this machine has no such CPU");
			return -EINVAL;
		}
		cpumask_set_cpu(cpus[i], mask);
	}
	return 0;
}

static int admit(const struct sock *sk, struct netlink_ext_ack *extack)
{
	if (cgperf_session_find(sk)) {
		NL_SET_ERR_MSG(extack, "this socket has a session already");
		return -EEXIST;
	}
	if (nr_sessions == CGPERF_MAX_SESSIONS) {
		NL_SET_ERR_MSG(extack, "the limit is " __stringify(CGPERF_MAX_SESSIONS) " sessions");
		return -E2BIG;
	}
	if (!try_module_get(THIS_MODULE)) {
		NL_SET_ERR_MSG(extack, "the module is being unloaded");
		return -ENODEV;
	}
	return 0;
}

int cgperf_session_open(struct sock *sk, u32 portid, const struct nlattr *cpus, u32 max_overhead,
			u32 turn_factor, struct netlink_ext_ack *extack)
{
	struct cgperf_session *session = kvzalloc(sizeof(*session), GFP_KERNEL);
	int err;

	lockdep_assert_held(&cgperf_config_lock);

	if (!session)
		return -ENOMEM;
	err = read_cpus(&session->cpus, cpus, extack) ?: admit(sk, extack);
	if (err) {
		kvfree(session);
		return err;
	}

	sock_hold(sk);
	session->sk = sk;
	session->portid = portid;
	session->max_overhead = max_overhead;
	session->turn_factor = turn_factor;
	session->serial = ++last_serial;
	session->opener = get_task_pid(current, PIDTYPE_TGID);
	INIT_LIST_HEAD(&session->counting);
	cgperf_ledger_init(&session->ledger, ns_of_pid(session->opener));

	nr_sessions++;
	spin_lock(&list_lock);
	list_add_tail(&session->link, &cgperf_sessions);
	spin_unlock(&list_lock);
	return 0;
}

/* Returns the event's id in this session, and sets @cpus to its online CPUs that have the event. */
int cgperf_session_add_event(struct cgperf_session *session, const struct cgperf_event_key *key,
			     struct cpumask *cpus, struct netlink_ext_ack *extack)
{
	bool exclude_idle = key->exclude & CGPERF_EXCLUDE_IDLE;
	struct cgperf_event *event;

	cpumask_and(cpus, &session->cpus, cpu_online_mask);
	event = cgperf_event_get(*key, cpus, extack);
	if (IS_ERR(event))
		return PTR_ERR(event);

	for (unsigned int id = 0; id < session->nr_events; id++) {
		if (session->events[id].event == event &&
		    session->events[id].exclude_idle == exclude_idle) {
			cgperf_event_put(event);
			return id;
		}
	}
	if (session->nr_events == ARRAY_SIZE(session->events)) {
		cgperf_event_put(event);
		NL_SET_ERR_MSG(extack, "the limit is " __stringify(CGPERF_MAX_EVENTS)
			       " events in a session");
		return -E2BIG;
	}
	session->events[session->nr_events] = (struct cgperf_session_event){ event, exclude_idle };
	return session->nr_events++;
}

/* The session has stopped, and has nothing attached. */
void cgperf_session_free(struct cgperf_session *session)
{
	lockdep_assert_held(&cgperf_config_lock);

	for (unsigned int id = 0; id < session->nr_events; id++)
		cgperf_event_put(session->events[id].event);

	nr_sessions--;
	spin_lock(&list_lock);
	list_del(&session->link);
	spin_unlock(&list_lock);

	put_pid(session->opener);
	sock_put(session->sk);
	kvfree(session);
	/* We are in a netlink notifier or in a work item, and unloading waits for both. */
	module_put(THIS_MODULE);
}

/*
 * The session of a socket that has just been closed, which is now the caller's to end.
 * The port is free again by now, so a live socket may have it, and a session of its own.
 */
struct cgperf_session *cgperf_session_claim(const struct net *net, u32 portid)
{
	struct cgperf_session *session, *found = NULL;

	spin_lock(&list_lock);
	list_for_each_entry(session, &cgperf_sessions, link) {
		if (session->portid == portid && net_eq(sock_net(session->sk), net) &&
		    sock_flag(session->sk, SOCK_DEAD) && !session->closed) {
			session->closed = true;
			found = session;
			break;
		}
	}
	spin_unlock(&list_lock);
	return found;
}
