// SPDX-License-Identifier: GPL-2.0
/* The list of cgroups whose rows have changed, which spares a read from walking quiet ones. */
#include "ledger/target.h"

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
