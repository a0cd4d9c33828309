// SPDX-License-Identifier: GPL-2.0
/*
 * Starting and stopping the count, as sessions and CPUs come and go.
 *
 * A session's start or end builds a new tree, and then takes three steps: it provides
 * counters, publishes the tree, and trims what is left over.
 */
#include <linux/ktime.h>
#include <linux/slab.h>

#include "base/alloc.h"
#include "base/locks.h"
#include "count/probes.h"
#include "count/resize.h"
#include "count/spill.h"
#include "provide/provide.h"
#include "session/control.h"
#include "session/drain.h"
#include "session/session.h"

static void free_tree(struct cgperf_tree *tree)
{
	struct cgperf_group_list *list, *next;

	if (!tree)
		return;
	cgperf_spills_free(tree);
	cgperf_demands_free(tree);
	rbtree_postorder_for_each_entry_safe(list, next, &tree->groups, node) {
		cgperf_free(list, sizeof(*list));
		cond_resched();
	}
	kfree(tree);
}

static int add_groups(struct cgperf_tree *tree, struct cgperf_target *target, gfp_t gfp)
{
	struct cgperf_group_list *list = cgperf_zalloc(sizeof(*list), gfp);
	const struct cgperf_attach *attach = target->attach;
	struct kernfs_node *kn = cgperf_target_anchor(target);

	if (!list)
		return -ENOMEM;
	*list = (struct cgperf_group_list){
		.cgroup_id = cgperf_id_of(kn),
		.index = attach->first_index + (u64)(target - attach->targets) * attach->nr_groups,
		.groups = attach->groups,
		.nr = attach->nr_groups,
		.target = target,
		.kn = kn,
	};
	cgperf_tree_insert(tree, list);
	tree->depth = max(tree->depth, attach->depth);
	tree->breakdowns |= attach->breakdown;
	cond_resched();
	return 0;
}

static bool uses_source(const struct cgperf_session *session, enum cgperf_source source)
{
	for (unsigned int i = 0; i < session->nr_events; i++)
		if (session->events[i].event->source == source)
			return true;
	return false;
}

static struct cgperf_tree *build_tree(gfp_t gfp)
{
	static u64 last_serial;		/* under cgperf_config_lock */
	struct cgperf_tree *tree = kzalloc(sizeof(*tree), gfp);
	struct cgperf_session *session;
	struct cgperf_target *target;
	int err = 0;

	if (!tree)
		return NULL;
	tree->serial = ++last_serial;
	tree->turn_factor = CGPERF_MAX_TURN_FACTOR;
	list_for_each_entry(session, &cgperf_sessions, link) {
		if (!session->started)
			continue;
		tree->max_overhead = max(tree->max_overhead, session->max_overhead);
		if (uses_source(session, CGPERF_SOURCE_HARDWARE))
			tree->turn_factor = min(tree->turn_factor, session->turn_factor);
		cgperf_for_each_target(target, &session->ledger)
			err = err ?: add_groups(tree, target, gfp);
	}
	err = err ?: cgperf_demands_make(tree, gfp) ?: cgperf_spills_make(tree, gfp);
	if (!err)
		return tree;
	free_tree(tree);
	return NULL;
}

static void wanted_events(unsigned int cpu, unsigned long *events)
{
	const struct cgperf_session *session;

	bitmap_zero(events, CGPERF_MAX_EVENTS);
	list_for_each_entry(session, &cgperf_sessions, link)
		if (session->started && cpumask_test_cpu(cpu, &session->cpus))
			bitmap_or(events, events, session->used, CGPERF_MAX_EVENTS);
}

static enum cgperf_level wanted_level(void)
{
	enum cgperf_level level = CGPERF_LEVEL_NOTHING;
	const struct cgperf_session *session;

	list_for_each_entry(session, &cgperf_sessions, link) {
		if (!session->started)
			continue;
		if (session->ledger.breakdowns & CGPERF_BREAKDOWN_WAITS ||
		    uses_source(session, CGPERF_SOURCE_WAITS))
			return CGPERF_LEVEL_WAITS;
		level = CGPERF_LEVEL_COUNTS;
	}
	return level;
}

static int provide(const struct cgperf_tree *tree, const struct cpumask *cpus)
{
	int first_err = cgperf_waits_provide(wanted_level(), cpus);
	DECLARE_EVENT_SET(events);
	unsigned int cpu;

	for_each_cpu(cpu, cpus) {
		int err;

		wanted_events(cpu, events);
		err = cgperf_cpu_provide(cgperf_cpu(cpu), tree, events);
		first_err = first_err ?: err;
	}
	return first_err;
}

/* From its return no CPU sees the previous tree, and no slot was made under it. */
static void publish(struct cgperf_tree *tree)
{
	const struct cgperf_session *session;
	unsigned int cpu;

	/* The attach probe reads the mask with no lock, so never clear a bit that stays. */
	for_each_possible_cpu(cpu) {
		bool counted = false;

		list_for_each_entry(session, &cgperf_sessions, link)
			counted |= session->started && cpumask_test_cpu(cpu, &session->cpus);
		assign_bit(cpu, cpumask_bits(&cgperf_counted), counted);
	}
	cgperf_published = tree;
	cgperf_drain();
}

static void trim(void)
{
	enum cgperf_level level = wanted_level();
	DECLARE_EVENT_SET(events);
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		wanted_events(cpu, events);
		cgperf_cpu_trim(cgperf_cpu(cpu), cgperf_published, events,
				cpumask_test_cpu(cpu, &cgperf_counted));
	}
	if (cgperf_published)
		cgperf_drain_confine();
	cgperf_waits_trim(level);
	cgperf_probes_trim(level);
}

static int begin_counting(struct cgperf_session *session, struct cgperf_tree *tree)
{
	unsigned int cpu;
	int err = 0;

	rt_mutex_lock(&cgperf_count_lock);
	for_each_cpu(cpu, &session->cpus)
		if (!err && cgperf_cpu(cpu)->plugged)
			err = cgperf_tables_alloc(cgperf_cpu(cpu));
	if (!err) {
		session->began = ktime_get_raw_ns();
		publish(tree);
		/* Only now, or it would be given what the counters advanced before. */
		list_add_tail(&session->counting, &cgperf_counting);
	}
	rt_mutex_unlock(&cgperf_count_lock);
	return err;
}

int cgperf_control_start(struct cgperf_session *session)
{
	struct cgperf_tree *unused = cgperf_published, *tree;
	int err = cgperf_cgroups_begin(&session->ledger);

	cgperf_assert_may_open_events();

	if (err)
		return err;
	session->started = true;
	tree = build_tree(GFP_KERNEL);
	err = tree ? cgperf_probes_register(wanted_level()) : -ENOMEM;
	err = err ?: provide(tree, &session->cpus);
	err = err ?: begin_counting(session, tree);
	if (err) {
		session->started = false;
		unused = tree;
	}
	trim();
	free_tree(unused);
	pr_debug("session %llu: starting %u groups on CPUs %*pbl returns %d\n", session->serial,
		 session->nr_groups, cpumask_pr_args(&session->cpus), err);
	return err;
}

/* A socket's close cannot fail, so neither can this. */
void cgperf_control_stop(struct cgperf_session *session)
{
	struct cgperf_tree *unused = cgperf_published, *tree = NULL;

	cgperf_assert_may_open_events();

	pr_debug("session %llu: stopping\n", session->serial);
	session->started = false;
	if (!list_is_singular(&cgperf_counting))
		tree = build_tree(GFP_KERNEL | __GFP_NOFAIL);

	rt_mutex_lock(&cgperf_count_lock);
	publish(tree);
	list_del_init(&session->counting);
	rt_mutex_unlock(&cgperf_count_lock);

	trim();
	free_tree(unused);
}

/* CPUs have come or gone. A CPU that cannot be given a counter shows as lost coverage. */
void cgperf_control_follow_cpus(void)
{
	mutex_lock(&cgperf_config_lock);
	provide(cgperf_published, &cgperf_counted);
	trim();
	mutex_unlock(&cgperf_config_lock);
}
