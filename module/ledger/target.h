/* SPDX-License-Identifier: GPL-2.0 */
/* What a session has attached, and to which cgroups. */
#ifndef CGPERF_TARGET_H
#define CGPERF_TARGET_H

#include "ledger/ledger.h"

/* One cgroup of an attach request, with that request's groups on it. */
struct cgperf_target {
	struct cgperf_attach *attach;
	struct cgperf_cgroup *cgroup;
	/* Made in advance: its one row, or with a breakdown its overflow row. */
	struct cgperf_row *fallback;
	u32 number;
};

/* One attach request. It never changes afterwards. */
struct cgperf_attach {
	struct list_head link;
	struct cgperf_ledger *ledger;
	u64 first_index;		/* of its first target's first group */
	u32 first_group;		/* the same group's place in its session */
	u32 breakdown;
	int depth;			/* the level of its deepest cgroup */
	unsigned int nr_targets, nr_groups, nr_members;
	unsigned int nr_values;		/* in a row */
	struct cgperf_group_attr *groups;
	struct cgperf_member *members;
	struct cgperf_target *targets;
	size_t size;			/* of all this, which is one allocation */
};

/* The target after @target in a list of @attaches, none of them empty; NULL begins and ends. */
static inline struct cgperf_target *cgperf_next_target(const struct list_head *attaches,
						       struct cgperf_target *target)
{
	const struct list_head *next = target ? target->attach->link.next : attaches->next;

	if (target && target + 1 < target->attach->targets + target->attach->nr_targets)
		return target + 1;
	return next == attaches ? NULL : list_entry(next, struct cgperf_attach, link)->targets;
}

#define cgperf_for_each_target(target, ledger) \
	for ((target) = cgperf_next_target(&(ledger)->attaches, NULL); (target); \
	     (target) = cgperf_next_target(&(ledger)->attaches, target))

/* The cgroup that the tree has its groups under; the root's are system-wide. */
static inline struct kernfs_node *cgperf_target_anchor(const struct cgperf_target *target)
{
	struct kernfs_node *kn = target->cgroup->kn;

	return kn && cgperf_kn_parent(kn) ? kn : NULL;
}

static inline size_t cgperf_row_size(const struct cgperf_row_key *key, bool has_idle)
{
	return sizeof(struct cgperf_row) +
	       (1 + has_idle) * key->target->attach->nr_values * sizeof(u64);
}

#endif /* CGPERF_TARGET_H */
