// SPDX-License-Identifier: GPL-2.0
/* The rows of one cgroup, in the order in which a snapshot has them. */
#include "ledger/target.h"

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

/* Give @row to @cgroup. If that has one with the same key, return it instead. */
struct cgperf_row *cgperf_row_link(struct cgperf_cgroup *cgroup, struct cgperf_row *row)
{
	return row_of(rb_find_add(&row->link, &cgroup->rows, compare_rows));
}

/* The row with @key, made if need be; NULL if there is no memory for it. */
struct cgperf_row *cgperf_row_get(struct cgperf_ledger *ledger, struct cgperf_cgroup *cgroup,
				  const struct cgperf_row_key *key)
{
	struct cgperf_row *row = row_of(rb_find(key, &cgroup->rows, compare_key));
	bool has_idle;

	if (row)
		return row;
	/* The idle task is in the root cgroup. */
	has_idle = !(cgroup->kn && cgperf_kn_parent(cgroup->kn)) && !key->thread;
	row = cgperf_ledger_alloc(ledger, cgperf_row_size(key, has_idle));
	if (row) {
		row->has_idle = has_idle;
		row->key = *key;
		cgperf_row_link(cgroup, row);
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
	cgperf_ledger_free(ledger, row, cgperf_row_size(&row->key, row->has_idle));
}
