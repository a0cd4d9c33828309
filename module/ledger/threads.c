// SPDX-License-Identifier: GPL-2.0
/*
 * A session that splits its counts by thread keeps the name and id of each thread
 * until that has exited, and the reader has acknowledged it.
 */
#include <linux/pid.h>
#include <linux/sched/clock.h>

#include "ledger/ledger.h"

static int compare(u64 start_time, const struct task_struct *task, const struct rb_node *link)
{
	return cgperf_compare(start_time, thread_of(link)->start_time) ?:
	       cgperf_compare((unsigned long)task, (unsigned long)thread_of(link)->task);
}

static int compare_thread_id(const void *key, const struct rb_node *link)
{
	const struct cgperf_thread_id *seen = key;

	return compare(seen->start_time, seen->task, link);
}

static bool thread_less(struct rb_node *link, const struct rb_node *other)
{
	return compare(thread_of(link)->start_time, thread_of(link)->task, other) < 0;
}

static void set_name(const struct cgperf_ledger *ledger, struct cgperf_thread *thread,
		     const char *name, u64 when)
{
	if (when < thread->named_at)
		return;
	if (memcmp(thread->name, name, sizeof(thread->name) - 1))
		thread->changed = ledger->seq + 1;
	memcpy(thread->name, name, sizeof(thread->name) - 1);
	thread->named_at = when;
}

static struct cgperf_thread *add_thread(struct cgperf_ledger *ledger,
					const struct cgperf_thread_id *seen, u32 tid)
{
	struct cgperf_thread *thread = cgperf_ledger_alloc(ledger, sizeof(*thread));

	if (!thread)
		return ERR_PTR(-ENOMEM);
	thread->start_time = seen->start_time;
	thread->task = seen->task;
	thread->pid = get_pid(seen->pid);
	thread->serial = ++ledger->last_serial;
	thread->tid = tid;
	thread->changed = ledger->seq + 1;
	set_name(ledger, thread, seen->name, seen->named_at);
	rb_add(&thread->link, &ledger->threads, thread_less);
	return thread;
}

/* The thread that was @seen; NULL if the reader has no number for it, or its rows are final. */
struct cgperf_thread *cgperf_threads_resolve(struct cgperf_ledger *ledger,
					     const struct cgperf_thread_id *seen)
{
	struct cgperf_thread *thread = thread_of(rb_find(seen, &ledger->threads, compare_thread_id));
	u32 tid;

	if (!thread) {
		tid = pid_nr_ns(seen->pid, ledger->pid_ns);
		return tid ? add_thread(ledger, seen, tid) : NULL;
	}
	if (cgperf_gone_by(thread->gone, ledger->seq))
		return NULL;
	set_name(ledger, thread, seen->name, seen->named_at);
	return thread;
}

/*
 * Just before a snapshot's last drain. A thread that reaps itself runs on for a
 * moment, so it is gone only once two snapshots have found it reaped.
 */
void cgperf_threads_update(struct cgperf_ledger *ledger)
{
	struct cgperf_thread *thread;

	cgperf_rb_for_each(thread, &ledger->threads) {
		const struct task_struct *task;

		if (thread->reaped && !thread->gone) {
			thread->gone = ledger->seq + 1;
			thread->changed = thread->gone;
			ledger->last_gone = thread->gone;
		}

		rcu_read_lock();
		task = pid_task(thread->pid, PIDTYPE_PID);
		if (task == thread->task)
			set_name(ledger, thread, task->comm, local_clock());
		else
			thread->reaped = true;
		rcu_read_unlock();
		cond_resched();
	}
}

/* No row may refer to @thread any more. */
void cgperf_thread_remove(struct cgperf_ledger *ledger, struct cgperf_thread *thread)
{
	rb_erase(&thread->link, &ledger->threads);
	put_pid(thread->pid);
	cgperf_ledger_free(ledger, thread, sizeof(*thread));
}
