// SPDX-License-Identifier: GPL-2.0
/* A cgroup may wait behind thousands of others. This keeps what matters of that, in little room. */
#include "ledger/waits.h"

/* A share is small if it has no more than this part of the whole. So there are always some. */
#define SMALL_PART	32
/* This is more than there can be of large shares and labels together. */
#define NR_KEPT		36

/* A share that may be given up. */
struct small {
	struct kernfs_node *kn;		/* NULL if the ledger does not know the cgroup */
	unsigned int depth;		/* the root's is 1; 0 if the share is not small */
};

static unsigned int place_of(const struct cgperf_shares *shares, s64 behind)
{
	unsigned int i = 0;

	while (i < shares->nr && shares->all[i].behind != behind)
		i++;
	return i;
}

static struct small as_small(const struct cgperf_ledger *ledger, u64 id)
{
	const struct cgperf_cgroup *cgroup = cgperf_cgroup_find(ledger, id);
	struct small small = { cgroup ? cgroup->kn : NULL, 1 };

	for (const struct kernfs_node *kn = small.kn; kn && (kn = cgperf_kn_parent(kn));)
		small.depth++;
	return small;
}

/* The smallest of the deepest. */
static unsigned int first_to_go(const struct cgperf_shares *shares, const struct small *small)
{
	unsigned int first = 0;

	for (unsigned int i = 1; i < shares->nr; i++)
		if ((cgperf_compare(small[i].depth, small[first].depth) ?:
		     cgperf_compare(shares->all[first].time, shares->all[i].time)) > 0)
			first = i;
	return first;
}

/* Hand small shares to their parents. The root's would accuse its own tasks, so it gets none. */
void cgperf_shares_make_room(const struct cgperf_ledger *ledger, struct cgperf_shares *shares)
{
	struct small small[ARRAY_SIZE(shares->all)] = {};
	struct cgperf_share *all = shares->all;
	u64 most = 0;

	if (shares->nr <= NR_KEPT)
		return;
	for (unsigned int i = 0; i < shares->nr; i++)
		most += all[i].time;
	most /= SMALL_PART;
	for (unsigned int i = 0; i < shares->nr; i++)
		if (all[i].behind > 0 && all[i].time <= most)
			small[i] = as_small(ledger, all[i].behind);

	while (shares->nr > NR_KEPT) {
		unsigned int i = first_to_go(shares, small);

		if (small[i].depth > 2) {
			struct kernfs_node *parent = cgperf_kn_parent(small[i].kn);
			unsigned int to = place_of(shares, parent->id);

			if (to == shares->nr) {
				all[i].behind = parent->id;
				small[i] = (struct small){ parent, small[i].depth - 1 };
				continue;
			}
			all[to].time += all[i].time;
			if (all[to].time > most)
				small[to].depth = 0;
		}
		all[i] = all[--shares->nr];
		small[i] = small[shares->nr];
	}
}

void cgperf_shares_add(const struct cgperf_ledger *ledger, struct cgperf_shares *shares,
		       struct cgperf_share share)
{
	unsigned int i;

	if (!share.time || share.behind == CGPERF_BEHIND_UNKNOWN)
		return;
	i = place_of(shares, share.behind);
	if (i == ARRAY_SIZE(shares->all)) {
		cgperf_shares_make_room(ledger, shares);
		i = place_of(shares, share.behind);
	}
	if (i == shares->nr)
		shares->all[shares->nr++] = share;
	else
		shares->all[i].time += share.time;
}

/*
 * Somebody has @waited during some @runs, which took @all_ran, and of which it had its @own. Add
 * that wait to @shares, by the time that each of the others ran.
 */
void cgperf_shares_divide(const struct cgperf_ledger *ledger, struct cgperf_shares *shares,
			  const struct cgperf_shares *runs, struct cgperf_share own, u64 all_ran,
			  u64 waited)
{
	u64 others_ran = all_ran - own.time;

	/* Only if it had more than one task to run, on average, did it wait behind itself. */
	if (waited > others_ran && own.time) {
		u64 time = cgperf_fraction(waited - others_ran, own.time, all_ran);

		cgperf_shares_add(ledger, shares, (struct cgperf_share){ own.behind, time });
		waited -= time;
	}
	/* Its own runs cannot be left out once they have gone to its parent. */
	if (place_of(runs, own.behind) == runs->nr)
		others_ran = all_ran;
	for (unsigned int i = 0; i < runs->nr && others_ran; i++) {
		struct cgperf_share share = runs->all[i];

		if (share.behind == own.behind)
			share.time -= min(own.time, share.time);
		share.time = cgperf_fraction(waited, share.time, others_ran);
		cgperf_shares_add(ledger, shares, share);
	}
}
