// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <linux/cgperf.h>
#include <linux/perf_event.h>

#include "metric/derived.h"

enum kind {
	OTHER,
	/* Another event's ratio needs these counts. */
	CLOCK, CYCLES, FRONTEND_STALLS, BACKEND_STALLS, BRANCHES, CACHE_REFS,
	L1D_LOADS, L1I_LOADS, LLC_LOADS, DTLB_LOADS, ITLB_LOADS,
	/* No other event's ratio needs these. */
	INSTRUCTIONS, WAIT, BRANCH_MISSES, CACHE_MISSES,
	L1D_MISSES, L1I_MISSES, LLC_MISSES, DTLB_MISSES, ITLB_MISSES,
	KINDS
};

#define SW(id)		{ PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id }
#define HW(id)		{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id }
#define LOADS(id)	{ PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##id }
#define MISSES(id)	{ PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##id | MISS }
#define MISS		(PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

/* A kind with a @whole is shown as a percentage of that. */
static const struct {
	struct {
		u32 type;
		u64 config;
	} event;
	enum kind whole;
	const char *unit;
} kinds[KINDS] = {
	[CLOCK]		  = { SW(CPU_CLOCK), OTHER, NULL },
	[WAIT]		  = { { CGPERF_TYPE_RUNQUEUE_WAIT, 0 }, OTHER, NULL },
	[CYCLES]	  = { HW(CPU_CYCLES), OTHER, NULL },
	[INSTRUCTIONS]	  = { HW(INSTRUCTIONS), OTHER, NULL },
	[FRONTEND_STALLS] = { HW(STALLED_CYCLES_FRONTEND), CYCLES, "frontend cycles idle" },
	[BACKEND_STALLS]  = { HW(STALLED_CYCLES_BACKEND), CYCLES, "backend cycles idle" },
	[BRANCHES]	  = { HW(BRANCH_INSTRUCTIONS), OTHER, NULL },
	[BRANCH_MISSES]	  = { HW(BRANCH_MISSES), BRANCHES, "of all branches" },
	[CACHE_REFS]	  = { HW(CACHE_REFERENCES), OTHER, NULL },
	[CACHE_MISSES]	  = { HW(CACHE_MISSES), CACHE_REFS, "of all cache refs" },
	[L1D_LOADS]	  = { LOADS(L1D), OTHER, NULL },
	[L1D_MISSES]	  = { MISSES(L1D), L1D_LOADS, "of all L1-dcache accesses" },
	[L1I_LOADS]	  = { LOADS(L1I), OTHER, NULL },
	[L1I_MISSES]	  = { MISSES(L1I), L1I_LOADS, "of all L1-icache accesses" },
	[LLC_LOADS]	  = { LOADS(LL), OTHER, NULL },
	[LLC_MISSES]	  = { MISSES(LL), LLC_LOADS, "of all LL-cache accesses" },
	[DTLB_LOADS]	  = { LOADS(DTLB), OTHER, NULL },
	[DTLB_MISSES]	  = { MISSES(DTLB), DTLB_LOADS, "of all dTLB cache accesses" },
	[ITLB_LOADS]	  = { LOADS(ITLB), OTHER, NULL },
	[ITLB_MISSES]	  = { MISSES(ITLB), ITLB_LOADS, "of all iTLB cache accesses" },
};

/* The part of the key that an event gives. */
struct role {
	enum kind kind;
	u32 context;
	u32 pmu;	/* 0 unless it is for one kind of core */
	u32 group;	/* 0 if it is alone, and then it takes a partner from any group */
};

struct partner {
	struct role role;
	double count;
};

/* The tree is ordered by scope. The few partners in each are searched in turn. */
struct scope_node {
	struct derived_scope scope;
	struct partner *partners;
	size_t nr_partners;
};

struct derived {
	struct role *roles;
	void *tree;
	struct scope_node *last;	/* a scope's rows tend to come together */
};

static struct role event_role(const struct event *event)
{
	/* As in perf, whether guests count is no part of the context. */
	struct role role = { .context = event->exclude & ~CGPERF_EXCLUDE_GUEST };
	u64 config = event->config;
	u32 type = event->type;

	if (event->generic) {
		role.pmu = type;
		type = PERF_TYPE_HARDWARE;
		config = event->generic - 1;
	} else if (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE) {
		role.pmu = config >> PERF_PMU_TYPE_SHIFT;
		config &= PERF_HW_EVENT_MASK;
	}
	if (type == PERF_TYPE_SOFTWARE && config == PERF_COUNT_SW_TASK_CLOCK)
		config = PERF_COUNT_SW_CPU_CLOCK;
	for (enum kind kind = CLOCK; !event->tool && kind < KINDS; kind++)
		if (kinds[kind].event.type == type && kinds[kind].event.config == config)
			role.kind = kind;
	return role;
}

struct derived *derived_new(const struct event_list *events)
{
	struct derived *derived = xcalloc(1, sizeof(*derived));

	derived->roles = xcalloc(events->nr, sizeof(*derived->roles));
	for (size_t i = 0; i < events->nr; i++) {
		size_t leader = events->events[i].leader;

		derived->roles[i] = event_role(&events->events[i]);
		if (i != leader)
			derived->roles[i].group = derived->roles[leader].group = leader + 1;
	}
	return derived;
}

static void free_node(void *node)
{
	free(((struct scope_node *)node)->partners);
	free(node);
}

void derived_clear(struct derived *derived)
{
	tdestroy(derived->tree, free_node);
	derived->tree = NULL;
	derived->last = NULL;
}

void derived_free(struct derived *derived)
{
	if (!derived)
		return;
	derived_clear(derived);
	free(derived->roles);
	free(derived);
}

static int compare_scopes(const void *left, const void *right)
{
	const struct derived_scope *a = left, *b = right;

	return a->cgroup != b->cgroup ? COMPARE(a->cgroup, b->cgroup) : COMPARE(a->part, b->part);
}

static struct scope_node *find_node(struct derived *derived, struct derived_scope scope)
{
	if (derived->last && !compare_scopes(&derived->last->scope, &scope))
		return derived->last;

	void **slot = xcheck(tsearch(&scope, &derived->tree, compare_scopes));

	if (*slot == &scope) {
		struct scope_node *node = xmalloc(sizeof(*node));

		*node = (struct scope_node){ .scope = scope };
		*slot = node;
	}
	derived->last = *slot;
	return *slot;
}

void derived_put(struct derived *derived, struct derived_scope scope, size_t index, double count)
{
	struct role role = derived->roles[index];

	if (role.kind == OTHER || role.kind >= INSTRUCTIONS || isnan(count))
		return;

	struct scope_node *node = find_node(derived, scope);

	*APPEND(node->partners, node->nr_partners) = (struct partner){ role, count };
}

static double partner(const struct scope_node *node, const struct role *role, enum kind kind)
{
	for (size_t i = 0; i < node->nr_partners; i++) {
		const struct role *other = &node->partners[i].role;

		if (other->kind == kind && other->context == role->context &&
		    (other->pmu == role->pmu || kind == CLOCK) &&
		    (other->group == role->group || !role->group))
			return node->partners[i].count;
	}
	return NAN;
}

static struct derived_stat ratio(double part, double whole, const char *format, const char *unit)
{
	return (struct derived_stat){ whole > 0 ? part / whole : NAN, format, unit };
}

static struct derived_stat rate(double count, double clock)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	struct derived_stat stat = ratio(count * NSEC_PER_SEC, clock, "%8.3f", units[0]);

	for (size_t i = 1; i < ARRAY_SIZE(units) && stat.value > 1000; i++) {
		stat.value /= 1000;
		stat.unit = units[i];
	}
	return stat;
}

size_t derived_get(struct derived *derived, struct derived_scope scope, size_t index, double count,
		   double elapsed, struct derived_stat stats[DERIVED_MAX])
{
	const struct role *role = &derived->roles[index];
	const struct scope_node *node = find_node(derived, scope);
	enum kind whole = kinds[role->kind].whole;

	if (role->kind == INSTRUCTIONS) {
		double stalls = fmax(partner(node, role, FRONTEND_STALLS),
				     partner(node, role, BACKEND_STALLS));

		stats[0] = ratio(count, partner(node, role, CYCLES), "%7.2f ", "insn per cycle");
		stats[1] = ratio(stalls, count, "%7.2f ", "stalled cycles per insn");
		return stats[1].value > 0 ? 2 : 1;
	}

	/* perf leaves a frequency or a percentage of zero blank. */
	if (role->kind == CLOCK)
		stats[0] = ratio(count, elapsed, "%8.3f", "CPUs utilized");
	else if (role->kind == WAIT)
		stats[0] = ratio(count, elapsed, "%8.3f", "tasks waiting");
	else if (role->kind == CYCLES)
		stats[0] = ratio(count ?: NAN, partner(node, role, CLOCK), "%8.3f", "GHz");
	else if (whole)
		stats[0] = ratio(100 * (count ?: NAN), partner(node, role, whole), "%7.2f%%",
				 kinds[role->kind].unit);
	else
		stats[0] = rate(count, partner(node, role, CLOCK));
	return 1;
}
