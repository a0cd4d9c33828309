// SPDX-License-Identifier: GPL-2.0
/*
 * A ledger allocates its rows within the session's limit of memory, and keeps a list of
 * the cgroups whose rows have changed.
 */
#include <linux/sizes.h>

#include "base/alloc.h"
#include "ledger/ledger.h"
#include "base/params.h"

void cgperf_ledger_init(struct cgperf_ledger *ledger, struct pid_namespace *pid_ns)
{
	*ledger = (struct cgperf_ledger){
		.attaches = LIST_HEAD_INIT(ledger->attaches),
		.pid_ns = pid_ns,
		.max_cgroups = READ_ONCE(cgperf_params.max_cgroups),
		.max_bytes = (size_t)READ_ONCE(cgperf_params.session_mb) * SZ_1M,
	};
}

/* Zeroed memory, within the session's limit. A failure is counted, to be reported. */
void *cgperf_ledger_alloc(struct cgperf_ledger *ledger, size_t size)
{
	void *memory = NULL;

	if (ledger->bytes + READ_ONCE(ledger->dump_bytes) + size <= ledger->max_bytes)
		memory = cgperf_zalloc(size, GFP_KERNEL | __GFP_NOWARN);
	if (memory)
		ledger->bytes += size;
	else
		ledger->memory_full++;
	return memory;
}

void cgperf_ledger_free(struct cgperf_ledger *ledger, void *memory, size_t size)
{
	ledger->bytes -= size;
	cgperf_free(memory, size);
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
	has_idle = !(cgroup->kn && cgperf_kn_parent(cgroup->kn)) && !key->thread &&
		   key->kind == CGPERF_ROW_KIND_OWN;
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

static void list_as_changed(struct cgperf_ledger *ledger, struct cgperf_cgroup *cgroup)
{
	if (!ledger->changed_end || cgroup->next_changed ||
	    ledger->changed_end == &cgroup->next_changed)
		return;
	*ledger->changed_end = cgroup;
	ledger->changed_end = &cgroup->next_changed;
}

void cgperf_cgroup_changed(struct cgperf_ledger *ledger, struct cgperf_cgroup *cgroup)
{
	cgroup->changed = ledger->seq + 1;
	list_as_changed(ledger, cgroup);
}

void cgperf_row_changed(struct cgperf_cgroup *cgroup, struct cgperf_row *row)
{
	struct cgperf_ledger *ledger = row->key.target->attach->ledger;

	row->changed = ledger->seq + 1;
	cgperf_cgroup_changed(ledger, cgroup);
}

/* Stop keeping the list of changed cgroups, so that any cgroup may be removed. */
void cgperf_changes_stop(struct cgperf_ledger *ledger)
{
	while (ledger->changed) {
		struct cgperf_cgroup *first = ledger->changed;

		ledger->changed = first->next_changed;
		first->next_changed = NULL;
	}
	ledger->changed_end = NULL;
}

/* Make that list again: from what is on it, or if it was not kept, by a search of all. */
void cgperf_changes_list(struct cgperf_ledger *ledger)
{
	struct cgperf_cgroup *cgroup = ledger->changed, *next;
	bool was_kept = ledger->changed_end;

	ledger->changed = NULL;
	ledger->changed_end = &ledger->changed;
	if (!was_kept)
		cgroup = cgroup_of(rb_first(&ledger->cgroups));
	for (; cgroup; cgroup = next) {
		next = was_kept ? cgroup->next_changed : cgroup_of(rb_next(&cgroup->link));
		cgroup->next_changed = NULL;
		if (cgperf_is_news(ledger, cgroup->changed))
			list_as_changed(ledger, cgroup);
		cond_resched();
	}
}
