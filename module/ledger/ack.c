// SPDX-License-Identifier: GPL-2.0
/*
 * Forgetting. Once a reader has acknowledged that a cgroup or thread has gone, its rows
 * are added to those of its parent or its cgroup, so that no total falls.
 */
#include "ledger/waits.h"

/* The row itself becomes the total if there is none yet, so this cannot fail. */
static void fold(struct cgperf_ledger *ledger, struct cgperf_row *row,
		 struct cgperf_cgroup *from, struct cgperf_cgroup *to, enum cgperf_row_kind kind)
{
	struct cgperf_row *total;

	rb_erase(&row->link, &from->rows);
	row->key.kind = kind;
	row->key.thread = NULL;
	total = cgperf_row_link(to, row);
	cgperf_row_changed(to, total ?: row);
	if (total) {
		cgperf_row_add(total, row->values);
		cgperf_ledger_free(ledger, row, cgperf_row_size(&row->key, row->has_idle));
	}
}

static void fold_cgroup(struct cgperf_ledger *ledger, struct cgperf_cgroup *cgroup, u64 seq)
{
	struct cgperf_row *row = row_of(rb_first(&cgroup->rows)), *next;
	bool removed = cgperf_gone_by(cgroup->gone, seq);

	for (; row; row = next) {
		const struct cgperf_row_key *key = &row->key;

		next = row_of(rb_next(&row->link));
		if (removed && key->target->cgroup != cgroup)
			fold(ledger, row, cgroup, cgperf_cgroup_parent(ledger, cgroup),
			     CGPERF_ROW_KIND_REMOVED);
		else if (key->thread && cgperf_gone_by(key->thread->gone, seq))
			fold(ledger, row, cgroup, cgroup, CGPERF_ROW_KIND_EXITED);
		cond_resched();
	}

	if (removed)
		ledger->last_forgotten = max(ledger->last_forgotten, cgperf_id_of(cgroup->kn));
	if (removed && !cgroup->nr_targets)
		cgperf_cgroup_remove(ledger, cgroup);
}

static void forget_threads(struct cgperf_ledger *ledger, u64 seq)
{
	struct cgperf_thread *thread = thread_of(rb_first(&ledger->threads)), *next;

	for (; thread; thread = next) {
		next = thread_of(rb_next(&thread->link));
		if (cgperf_gone_by(thread->gone, seq))
			cgperf_thread_remove(ledger, thread);
		cond_resched();
	}
}

/* Children first, so that each still has a parent to fold into. */
static void forget_gone(struct cgperf_ledger *ledger, u64 seq)
{
	struct cgperf_cgroup *cgroup = cgroup_of(rb_last(&ledger->cgroups)), *previous;

	for (; cgroup; cgroup = previous) {
		previous = cgroup_of(rb_prev(&cgroup->link));
		fold_cgroup(ledger, cgroup, seq);
		cond_resched();
	}
	forget_threads(ledger, seq);
}

void cgperf_ledger_ack(struct cgperf_ledger *ledger, u64 seq)
{
	if (seq <= ledger->acked)
		return;
	if (ledger->last_gone > ledger->acked) {
		cgperf_changes_stop(ledger);
		forget_gone(ledger, seq);
	}
	cgperf_waits_forget(ledger, seq);
	ledger->acked = seq;
	cgperf_changes_list(ledger);
}

/* The targets must still exist. */
void cgperf_ledger_destroy(struct cgperf_ledger *ledger)
{
	struct cgperf_row *row;
	struct cgperf_thread *thread;
	struct cgperf_cgroup *cgroup;

	cgperf_waits_forget(ledger, U64_MAX);
	while ((cgroup = cgroup_of(ledger->cgroups.rb_node))) {
		while ((row = row_of(cgroup->rows.rb_node))) {
			cgperf_row_remove(ledger, cgroup, row);
			cond_resched();
		}
		cgperf_cgroup_remove(ledger, cgroup);
		cond_resched();
	}
	while ((thread = thread_of(ledger->threads.rb_node))) {
		cgperf_thread_remove(ledger, thread);
		cond_resched();
	}
}
