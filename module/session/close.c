// SPDX-License-Identifier: GPL-2.0
/* A session ends when its socket is closed: at once if it can, and else from a worker. */
#include <linux/llist.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "base/locks.h"
#include "session/attach.h"
#include "session/close.h"
#include "session/control.h"
#include "session/session.h"

static void end_session(struct cgperf_session *session)
{
	if (session->started)
		cgperf_control_stop(session);
	cgperf_detach_all(session);
	cgperf_session_free(session);
}

/* Sessions whose sockets were closed while another run held cgperf_config_lock. */
static LLIST_HEAD(orphans);
static atomic_t nr_orphans;
static DECLARE_WAIT_QUEUE_HEAD(no_orphans);

static void end_orphans(struct work_struct *work)
{
	struct cgperf_session *session, *next;

	llist_for_each_entry_safe(session, next, llist_del_all(&orphans), orphan) {
		mutex_lock(&cgperf_config_lock);
		end_session(session);
		mutex_unlock(&cgperf_config_lock);
		if (atomic_dec_and_test(&nr_orphans))
			wake_up_all(&no_orphans);
	}
}

static DECLARE_WORK(orphan_work, end_orphans);

/*
 * A close cannot fail, and a task that is exiting cannot be killed again. So the task waits
 * for another run for a second at most, and a worker ends the session once the lock is free.
 */
static void close_session(struct cgperf_session *session)
{
	if (mutex_trylock(&cgperf_config_lock)) {
		end_session(session);
		mutex_unlock(&cgperf_config_lock);
		return;
	}
	atomic_inc(&nr_orphans);
	llist_add(&session->orphan, &orphans);
	queue_work(system_highpri_wq, &orphan_work);
	wait_event_killable_timeout(no_orphans, !atomic_read(&nr_orphans), HZ);
}

/* From the netlink notifier, for every generic netlink socket of the machine. May sleep. */
void cgperf_socket_closed(const struct net *net, u32 portid)
{
	struct cgperf_session *session;

	while ((session = cgperf_session_claim(net, portid)))
		close_session(session);
}

/* At unload: the worker drops the last reference to the module before it returns. */
void cgperf_orphans_flush(void)
{
	flush_work(&orphan_work);
}
