// SPDX-License-Identifier: GPL-2.0
/* The ledger's memory and rows, and folding away what a reader has acknowledged. */
#include <linux/sizes.h>
#include <linux/slab.h>

#include "ledger/ledger.h"
#include "base/params.h"
#include "ledger/target.h"

void cgperf_ledger_init(struct cgperf_ledger *ledger)
{
	*ledger = (struct cgperf_ledger){
		.max_cgroups = READ_ONCE(cgperf_params.max_cgroups),
		.max_bytes = (size_t)READ_ONCE(cgperf_params.session_mb) * SZ_1M,
	};
}

/* Zeroed memory, within the session's limit. A failure is counted, to be reported. */
void *cgperf_ledger_alloc(struct cgperf_ledger *ledger, size_t size)
{
	void *memory = NULL;

	if (size <= ledger->max_bytes - ledger->bytes)
		memory = kvzalloc(size, GFP_KERNEL | __GFP_NOWARN);
	if (memory)
		ledger->bytes += size;
	else
		ledger->memory_full++;
	return memory;
}

void cgperf_ledger_free(struct cgperf_ledger *ledger, void *memory, size_t size)
{
	if (memory)
		ledger->bytes -= size;
	kvfree(memory);
}

static size_t row_size(const struct cgperf_row_key *key)
{
	return sizeof(struct cgperf_row) + key->target->attach->nr_values * sizeof(u64);
}

/* The thread is missing unless the row is one thread's; such rows come first. */
static int compare_key(const void *wanted, const struct rb_node *link)
{
	const struct cgperf_row_key *a = wanted, *b = &row_of(link)->key;

	return cgperf_compare(a->target->number, b->target->number) ?:
	       cgperf_compare(a->kind, b->kind) ?:
	       cgperf_compare(a->thread ? a->thread->serial : 0, b->thread ? b->thread->serial : 0) ?:
	       cgperf_compare(a->cpu, b->cpu);
}

static int compare_rows(struct rb_node *link, const struct rb_node *other)
{
	return compare_key(&row_of(link)->key, other);
}

/* The row with @key, made if need be; NULL if there is no memory for it. */
struct cgperf_row *cgperf_row_get(struct cgperf_ledger *ledger, struct cgperf_cgroup *cgroup,
					  const struct cgperf_row_key *key)
{
	struct cgperf_row *row = row_of(rb_find(key, &cgroup->rows, compare_key));

	if (row)
		return row;
	row = cgperf_ledger_alloc(ledger, row_size(key));
	if (row) {
		row->key = *key;
		rb_find_add(&row->link, &cgroup->rows, compare_rows);
	}
	return row;
}

void cgperf_row_add(struct cgperf_row *row, const u64 *values)
{
	for (unsigned int i = 0; i < row->key.target->attach->nr_values; i++)
		row->values[i] += values[i];
}

void cgperf_row_remove(struct cgperf_ledger *ledger, struct cgperf_cgroup *cgroup,
			   struct cgperf_row *row)
{
	rb_erase(&row->link, &cgroup->rows);
	cgperf_ledger_free(ledger, row, row_size(&row->key));
}

/* The row itself becomes the total if there is none yet, so this cannot fail. */
static void fold(struct cgperf_ledger *ledger, struct cgperf_row *row,
		 struct cgperf_cgroup *from, struct cgperf_cgroup *to, enum cgperf_row_kind kind)
{
	struct cgperf_row *total;

	rb_erase(&row->link, &from->rows);
	row->key.kind = kind;
	row->key.thread = NULL;
	total = row_of(rb_find_add(&row->link, &to->rows, compare_rows));
	if (total) {
		cgperf_row_add(total, row->values);
		cgperf_ledger_free(ledger, row, row_size(&row->key));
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
		ledger->last_forgotten = max(ledger->last_forgotten, cgroup->id);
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
void cgperf_ledger_ack(struct cgperf_ledger *ledger, u64 seq)
{
	struct cgperf_cgroup *cgroup = cgroup_of(rb_last(&ledger->cgroups)), *previous;

	for (; cgroup; cgroup = previous) {
		previous = cgroup_of(rb_prev(&cgroup->link));
		fold_cgroup(ledger, cgroup, seq);
		cond_resched();
	}
	forget_threads(ledger, seq);
}

/* The targets must still exist. */
void cgperf_ledger_destroy(struct cgperf_ledger *ledger)
{
	struct cgperf_row *row;
	struct cgperf_thread *thread;
	struct cgperf_cgroup *cgroup;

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
