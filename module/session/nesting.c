// SPDX-License-Identifier: GPL-2.0
/*
 * The limits that bound a merge, across all sessions, started or not: how many
 * cgroups on one path have groups, and how many events each has.
 * Under cgperf_config_lock.
 */
#include "base/alloc.h"
#include "ledger/ledger.h"
#include "session/nesting.h"

/* A cgroup that has groups. */
struct site {
	struct rb_node link;
	struct kernfs_node *kn;		/* NULL if system-wide; its targets hold it */
	unsigned int nr_events;
	bool deep;			/* enough for its path to pass the limit */
};

static struct rb_root sites;
static unsigned int nr_deep;

#define to_site(rb)	rb_entry_safe(rb, struct site, link)

static int compare_id(const void *id, const struct rb_node *link)
{
	return cgperf_compare(*(const u64 *)id, cgperf_id_of(to_site(link)->kn));
}

static bool site_less(struct rb_node *link, const struct rb_node *other)
{
	return cgperf_id_of(to_site(link)->kn) < cgperf_id_of(to_site(other)->kn);
}

static struct site *find(const struct kernfs_node *kn)
{
	u64 id = cgperf_id_of(kn);

	return to_site(rb_find(&id, &sites, compare_id));
}

int cgperf_nesting_add(struct kernfs_node *kn, int level, unsigned int nr_events,
		       struct netlink_ext_ack *extack)
{
	struct site *site = find(kn);

	if ((site ? site->nr_events : 0) + nr_events > CGPERF_MAX_CGROUP_EVENTS) {
		NL_SET_ERR_MSG(extack, "the limit is " __stringify(CGPERF_MAX_CGROUP_EVENTS)
			       " events on one cgroup, in all sessions together");
		return -E2BIG;
	}
	if (!site) {
		site = cgperf_zalloc(sizeof(*site), GFP_KERNEL);
		if (!site)
			return -ENOMEM;
		site->kn = kn;
		site->deep = level > CGPERF_MAX_NESTING;
		nr_deep += site->deep;
		rb_add(&site->link, &sites, site_less);
	}
	site->nr_events += nr_events;
	return 0;
}

void cgperf_nesting_remove(struct kernfs_node *kn, unsigned int nr_events)
{
	struct site *site = find(kn);

	site->nr_events -= nr_events;
	if (site->nr_events)
		return;
	nr_deep -= site->deep;
	rb_erase(&site->link, &sites);
	cgperf_free(site, sizeof(*site));
}

static unsigned int sites_on_path(struct kernfs_node *kn)
{
	unsigned int nr = 0;

	for (; kn; kn = cgperf_kn_parent(kn))
		nr += !!find(kn);
	return nr;
}

/* After adding a request's cgroups, which may be above older ones as well as below. */
int cgperf_nesting_check(struct netlink_ext_ack *extack)
{
	const struct site *site;

	if (!nr_deep)
		return 0;
	cgperf_rb_for_each(site, &sites) {
		if (site->deep && sites_on_path(site->kn) > CGPERF_MAX_NESTING) {
			NL_SET_ERR_MSG(extack, "the limit is " __stringify(CGPERF_MAX_NESTING)
				       " nested cgroups with groups, in all sessions together");
			return -E2BIG;
		}
		cond_resched();
	}
	return 0;
}
