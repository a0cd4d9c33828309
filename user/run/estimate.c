// SPDX-License-Identifier: GPL-2.0
/*
 * Each cgroup's own counts, or each part of them, have an estimator, and a parent gets the sum.
 * A newcomer, such as a brief job, has had too little coverage for a rate of its own. So the
 * newcomers below a cgroup are estimated together, as its family, and share the result.
 */
#include <math.h>

#include "run/estimate.h"
#include "run/estimator.h"

/* After this long on a CPU without a counter, the last rate is no longer vouched for. */
#define STALE_NS	(1.0 * NSEC_PER_SEC)

/* A part has one of these for each event. */
struct gap {
	struct estimator estimator;
	/* These are of the present interval. */
	double estimate[SCOPES];
	bool stale[SCOPES];
};

/* A node with newcomers has one of these for each event. */
struct family {
	struct estimator estimator;
	/* The rest is of the present interval. */
	struct measure sum;
	double own, borrowed;		/* the sums of the newcomers' claims */
	double rate;			/* for what is borrowed */
	double estimate, weight;	/* these go down as each newcomer takes its share */
	bool known;			/* there was some rate to go by */
};

/* What a newcomer has missed: a count at its own rate, and ns that it has no rate for. */
struct claim {
	double own, borrowed;
};

/* One event of one part. */
struct subject {
	const struct run *run;
	struct node *node;
	struct part *part;
	size_t event;
	struct reading now, total;
};

static struct measure measure_of(u64 count, u64 enabled, u64 running)
{
	return (struct measure){ count, running, enabled > running ? enabled - running : 0 };
}

static struct measure busy(struct reading reading)
{
	return measure_of(reading.count - reading.idle_count, reading.enabled - reading.idle_enabled,
			  reading.running - reading.idle_running);
}

static struct measure idle(struct reading reading)
{
	return measure_of(reading.idle_count, reading.idle_enabled, reading.idle_running);
}

static struct measure before(struct measure total, struct measure now)
{
	return (struct measure){ fmax(total.count - now.count, 0), fmax(total.running - now.running, 0),
				 fmax(total.missed - now.missed, 0) };
}

static struct reading read_whole(const struct node *node, size_t event, enum span span)
{
	return node_read(node, &node->whole, event, (struct view){ SCOPE_INCLUSIVE, span });
}

static bool is_newcomer(struct measure total, struct measure now)
{
	return before(total, now).running < measure_coverage_needed(now) &&
	       now.running < 2 * SLIVER_NS;
}

/* A job's cgroup may lie within a pod's that is just as new. */
static struct node *family_head(struct node *node, size_t event)
{
	while (node->parent && is_newcomer(busy(read_whole(node, event, SPAN_TOTAL)),
					   busy(read_whole(node, event, SPAN_INTERVAL))))
		node = node->parent;
	return node;
}

static struct family *family_of(const struct subject *subject)
{
	struct node *head = family_head(subject->node, subject->event);

	if (!head->families)
		head->families = xcalloc(subject->run->events->nr, sizeof(*head->families));
	return &head->families[subject->event];
}

static struct claim claim_of(const struct subject *subject)
{
	struct measure total = busy(subject->total), now = busy(subject->now);
	double trusted = now.missed * fmin(total.running / measure_coverage_needed(now), 1);

	return (struct claim){ trusted * measure_rate(total), now.missed - trusted };
}

static struct gap *gap_of(const struct subject *subject, struct part *part)
{
	if (!part->gaps)
		part->gaps = xcalloc(subject->run->events->nr, sizeof(*part->gaps));
	return &part->gaps[subject->event];
}

static void add_to(struct gap *gap, enum scope scope, double estimate, bool stale)
{
	gap->estimate[scope] += estimate;
	gap->stale[scope] |= stale;
}

/* Adds to the subject, and to all that includes its counts. */
static void add_estimate(const struct subject *subject, double estimate, bool stale)
{
	struct node *node = subject->node;
	bool is_part = subject->part != &node->whole;

	for (enum scope scope = 0; scope < SCOPES; scope++) {
		add_to(gap_of(subject, &node->whole), scope, estimate, stale);
		if (is_part)
			add_to(gap_of(subject, subject->part), scope, estimate, stale);
	}
	for (struct node *above = node->parent; above; above = above->parent) {
		add_to(gap_of(subject, &above->whole), SCOPE_INCLUSIVE, estimate, stale);
		if (is_part && subject->run->split != SPLIT_THREAD)
			add_to(gap_of(subject, node_part(above, subject->part->key)),
			       SCOPE_INCLUSIVE, estimate, stale);
	}
}

static void join_family(const struct subject *subject)
{
	struct measure now = busy(subject->now);

	if (!is_newcomer(busy(subject->total), now))
		return;

	struct family *family = family_of(subject);
	struct claim claim = claim_of(subject);

	measure_add(&family->sum, now);
	family->own += claim.own;
	family->borrowed += claim.borrowed;
}

static void estimate_family(const struct node *head, size_t event)
{
	struct family *family = &head->families[event];
	struct measure all = busy(read_whole(head, event, SPAN_TOTAL));

	family->known = all.running;
	family->estimate = estimator_next(&family->estimator, family->sum, all);
	family->rate = family->sum.missed ? family->estimate / family->sum.missed : 0;
	family->weight = family->own + family->borrowed * family->rate;
}

/* What rounding takes from one newcomer is left for the next. */
static double take_share(struct family *family, struct claim claim)
{
	double weight = claim.own + claim.borrowed * family->rate;
	double share = weight ? round(family->estimate * weight / fmax(family->weight, weight)) : 0;

	family->estimate -= share;
	family->weight -= weight;
	return share;
}

/* An idle CPU counts at a steady rate, which says nothing of a busy one's. */
static double estimate_idle(struct reading now, struct reading total)
{
	return round(idle(now).missed * measure_rate(idle(now.idle_running < SLIVER_NS ? total : now)));
}

static void estimate_subject(const struct subject *subject)
{
	struct measure total = busy(subject->total), now = busy(subject->now);
	struct estimator *own = &gap_of(subject, subject->part)->estimator;
	bool known = subject->total.running;
	double estimate;

	/* A family has no long turns: while cgroups are being made, the module keeps turns short. */
	own->long_turn = subject->run->turn_factor * SLIVER_NS;
	/* Nothing is followed until the event first lacks a counter. */
	estimator_seed(own, before(total, now));
	if (is_newcomer(total, now)) {
		struct family *family = family_of(subject);

		estimate = take_share(family, claim_of(subject));
		estimator_follow(own, now, estimate);
		known = family->known;
	} else {
		estimate = estimator_next(own, now, (struct measure){});
	}

	bool stale = !known || own->blind > STALE_NS;

	if (estimate || stale || subject->now.idle_enabled)
		add_estimate(subject, estimate + estimate_idle(subject->now, subject->total), stale);
}

/* Visits the smallest parts that have run in the interval. */
static void visit_subjects(const struct run *run, size_t event,
			   void (*visit)(const struct subject *subject))
{
	for (size_t i = 0; i < run->nr_nodes; i++) {
		struct node *node = run->nodes[i];
		size_t nr_parts = run->split == SPLIT_NONE ? 1 : node->nr_parts;

		for (size_t j = 0; node->changed && j < nr_parts; j++) {
			struct part *part = run->split == SPLIT_NONE ? &node->whole : node->parts[j];
			struct subject subject = {
				run, node, part, event,
				node_read(node, part, event, (struct view){ SCOPE_OWN, SPAN_INTERVAL }),
				node_read(node, part, event, (struct view){ SCOPE_OWN, SPAN_TOTAL }),
			};

			if (subject.now.enabled)
				visit(&subject);
		}
	}
}

static void clear_part(struct part *part, size_t event)
{
	if (part->gaps)
		part->gaps[event] = (struct gap){ .estimator = part->gaps[event].estimator };
}

static void clear_node(struct node *node, size_t event)
{
	if (node->families)
		node->families[event] = (struct family){ .estimator = node->families[event].estimator };
	clear_part(&node->whole, event);
	for (size_t i = 0; i < node->nr_parts; i++)
		clear_part(node->parts[i], event);
}

static bool has_ever_missed(const struct run *run, size_t event)
{
	for (size_t i = 0; i < run->nr_targets; i++) {
		struct reading total = read_whole(run->targets[i]->root, event, SPAN_TOTAL);

		if (total.running < total.enabled)
			return true;
	}
	return false;
}

void run_estimate(const struct run *run)
{
	for (size_t event = 0; event < run->events->nr; event++) {
		if (!has_ever_missed(run, event))
			continue;
		for (size_t i = 0; i < run->nr_nodes; i++)
			if (run->nodes[i]->changed)
				clear_node(run->nodes[i], event);
		visit_subjects(run, event, join_family);
		for (size_t i = 0; i < run->nr_nodes; i++)
			if (run->nodes[i]->changed && run->nodes[i]->families)
				estimate_family(run->nodes[i], event);
		visit_subjects(run, event, estimate_subject);
	}
}

struct estimate node_estimate(const struct node *node, const struct part *part, size_t event,
			      enum scope scope)
{
	struct reading reading = node_read(node, part, event, (struct view){ scope, SPAN_INTERVAL });

	if (reading.running >= reading.enabled || !part->gaps)
		return (struct estimate){ reading.count, true };

	const struct gap *gap = &part->gaps[event];
	u64 room = ~0ULL - reading.count;

	return (struct estimate){
		reading.count + (gap->estimate[scope] < (double)room ? (u64)gap->estimate[scope] : room),
		reading.running || !gap->stale[scope],
	};
}

double node_estimate_idle(const struct node *node, size_t event)
{
	struct reading now = node_read(node, &node->whole, event, (struct view){ SCOPE_OWN, SPAN_INTERVAL });
	struct reading total = node_read(node, &node->whole, event, (struct view){ SCOPE_OWN, SPAN_TOTAL });

	return now.idle_count + estimate_idle(now, total);
}
