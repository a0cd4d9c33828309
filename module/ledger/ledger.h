/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session's ledger: the cgroups and threads that it knows, and its counts. It is
 * under cgperf_config_lock until the session starts, and cgperf_count_lock after.
 */
#ifndef CGPERF_LEDGER_H
#define CGPERF_LEDGER_H

#include <linux/rbtree.h>
#include <linux/sched.h>

struct cgperf_session;
struct cgperf_thread_id;
struct cgperf_target;
struct kernfs_node;
struct pid_namespace;

/*
 * A cgroup. Its id is above its parent's, and every cgroup between it and a target
 * that is split by cgroup has a cgroup too.
 */
struct cgperf_cgroup {
	struct rb_node link;
	u64 id;
	struct kernfs_node *kn;		/* held; NULL for the whole system */
	struct rb_root rows;
	u64 gone;			/* the first snapshot to say so, or 0 */
	unsigned int nr_targets;
};

struct cgperf_thread {
	struct rb_node link;
	u64 start_time;
	const struct task_struct *task;	/* a key, never dereferenced */
	struct pid *pid;		/* held */
	u64 serial;
	u64 gone;			/* the first snapshot to say so, or 0 */
	u64 named_at;
	u32 tid;
	bool reaped;
	char name[TASK_COMM_LEN];
};

#define CGPERF_ALL_CPUS	U32_MAX

struct cgperf_row_key {
	const struct cgperf_target *target;
	const struct cgperf_thread *thread;
	u32 cpu;
	u32 kind;			/* enum cgperf_row_kind */
};

/* A group's values in a row; the last is the first of several. */
enum { CGPERF_ENABLED, CGPERF_RUNNING, CGPERF_COUNTS };

/* One row of a snapshot. */
struct cgperf_row {
	struct rb_node link;
	struct cgperf_row_key key;
	u64 values[];
};

struct cgperf_ledger {
	struct rb_root cgroups;		/* by id */
	struct rb_root threads;		/* by start time */
	u64 seq;			/* of the last snapshot */
	u64 last_serial;
	u64 last_forgotten;		/* the highest id of an acknowledged cgroup */
	unsigned int nr_cgroups, max_cgroups;
	size_t bytes, max_bytes;
	u64 slots_full, names_full, memory_full;
};

#define row_of(rb)	rb_entry_safe(rb, struct cgperf_row, link)
#define cgroup_of(rb)	rb_entry_safe(rb, struct cgperf_cgroup, link)
#define thread_of(rb)	rb_entry_safe(rb, struct cgperf_thread, link)

#define cgperf_rb_for_each(pos, root) \
	for ((pos) = rb_entry_safe(rb_first(root), typeof(*(pos)), link); (pos); \
	     (pos) = rb_entry_safe(rb_next(&(pos)->link), typeof(*(pos)), link))

/* Whether a snapshot has reported a cgroup or thread as gone, and its rows as final. */
static inline bool cgperf_gone_by(u64 gone, u64 seq)
{
	return gone && gone <= seq;
}

/* ledger.c */
void cgperf_ledger_init(struct cgperf_ledger *ledger);
void cgperf_ledger_destroy(struct cgperf_ledger *ledger);
void cgperf_ledger_ack(struct cgperf_ledger *ledger, u64 seq);
void *cgperf_ledger_alloc(struct cgperf_ledger *ledger, size_t size);
void cgperf_ledger_free(struct cgperf_ledger *ledger, void *memory, size_t size);
struct cgperf_row *cgperf_row_get(struct cgperf_ledger *ledger, struct cgperf_cgroup *cgroup,
					  const struct cgperf_row_key *key);
void cgperf_row_add(struct cgperf_row *row, const u64 *values);
void cgperf_row_remove(struct cgperf_ledger *ledger, struct cgperf_cgroup *cgroup,
			   struct cgperf_row *row);

/* names.c */
struct cgperf_cgroup *cgperf_cgroup_get(struct cgperf_ledger *ledger, struct kernfs_node *kn);
struct cgperf_cgroup *cgperf_cgroup_parent(const struct cgperf_ledger *ledger,
				       const struct cgperf_cgroup *cgroup);
void cgperf_cgroup_remove(struct cgperf_ledger *ledger, struct cgperf_cgroup *cgroup);
bool cgperf_is_removed(struct kernfs_node *kn);
struct cgperf_cgroup *cgperf_cgroups_resolve(struct cgperf_ledger *ledger, struct cgperf_cgroup *top,
					 struct kernfs_node *kn);
int cgperf_cgroups_begin(struct cgperf_session *session);
void cgperf_cgroups_update(struct cgperf_session *session);

/* threads.c */
struct cgperf_thread *cgperf_threads_resolve(struct cgperf_ledger *ledger,
					     const struct cgperf_thread_id *seen,
					     struct pid_namespace *ns);
void cgperf_threads_update(struct cgperf_ledger *ledger);
void cgperf_thread_remove(struct cgperf_ledger *ledger, struct cgperf_thread *thread);

#endif /* CGPERF_LEDGER_H */
