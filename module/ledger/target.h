/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_TARGET_H
#define CGPERF_TARGET_H

#include "base/compat.h"
#include "ledger/ledger.h"
#include "groups/tree.h"

/* One cgroup of an attach request, with that request's groups on it. */
struct cgperf_target {
	struct cgperf_attach *attach;
	struct cgperf_cgroup *cgroup;
	/* Made in advance: its one row, or with a breakdown its overflow row. */
	struct cgperf_row *fallback;
	u32 number;
};

/* One attach request. Only its spills change afterwards. */
struct cgperf_attach {
	struct list_head link;
	struct cgperf_session *session;
	u64 first_index;		/* of its first target's first group */
	u32 first_group;		/* the same group's place in its session */
	u32 breakdown;
	int depth;			/* the level of its deepest cgroup */
	unsigned int nr_targets, nr_groups, nr_members;
	unsigned int nr_values;		/* in a row */
	struct cgperf_group_attr *groups;
	struct cgperf_member *members;
	struct cgperf_target *targets;
	u64 *spills;			/* a row for each target and side */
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

#define cgperf_for_each_target(target, session) \
	for ((target) = cgperf_next_target(&(session)->attaches, NULL); (target); \
	     (target) = cgperf_next_target(&(session)->attaches, target))

/* Where a CPU on @side puts the target's counts while its table is full. */
static inline u64 *cgperf_target_spill(const struct cgperf_target *target, unsigned int side)
{
	const struct cgperf_attach *attach = target->attach;

	return attach->spills + ((target - attach->targets) * 2 + side) * attach->nr_values;
}

/* The cgroup that the tree has its groups under; the root's are system-wide. */
static inline struct kernfs_node *cgperf_target_anchor(const struct cgperf_target *target)
{
	struct kernfs_node *kn = target->cgroup->kn;

	return kn && cgperf_kn_parent(kn) ? kn : NULL;
}

struct genl_info;

int cgperf_attach(struct cgperf_session *session, const struct genl_info *info);
void cgperf_detach_all(struct cgperf_session *session);

#endif /* CGPERF_TARGET_H */
