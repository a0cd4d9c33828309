// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "event/parse.h"
#include "event/sysfs.h"
#include "event/topdown.h"
#include "metric/expr.h"
#include "metric/lookup.h"
#include "metric/machine.h"
#include "metric/metric.h"

/* A metric is compiled once, however often it is named. */
struct reference {
	const struct metric_def *def;
	int step;		/* negative until it is done */
};

/* The emit_*() functions return the index of their step, or a negative errno. */
struct compiler {
	struct metric *metric;
	struct event_list events;
	const struct metric_table *table;
	const char *cpus;
	struct reference *references;
	size_t nr_references;
	int depth;
	const struct event *replaced;	/* the top-down event whose formula is being compiled */
	bool blamed;		/* the error already says where it is */
	struct event_error *err;
};

static int emit_metric(struct compiler *c, const struct metric_def *def);
static int emit_text(struct compiler *c, const struct metric_def *def);

static int emit(struct compiler *c, struct expr_node step)
{
	if (c->metric->nr_steps == METRIC_MAX_STEPS)
		return event_fail(c->err, -E2BIG, "more than %d values and operators in all",
				  METRIC_MAX_STEPS);
	*APPEND(c->metric->steps, c->metric->nr_steps) = step;
	return c->metric->nr_steps - 1;
}

static int emit_number(struct compiler *c, double number)
{
	return emit(c, (struct expr_node){ .op = EXPR_NUMBER, .number = number });
}

static int emit_binary(struct compiler *c, enum expr_op op, int left, int right)
{
	if (left < 0 || right < 0)
		return left < 0 ? left : right;
	return emit(c, (struct expr_node){ .op = op, .nr_args = 2, .args = { left, right } });
}

static int emit_formula(struct compiler *c, const struct event *event, const char *formula)
{
	const struct metric_def def = {
		.name = event->label,
		.expr = formula,
		.pmu = pmu_count_cores() > 1 ? event_core(event)->name : "",
	};

	c->replaced = event;

	int step = emit_text(c, &def);

	c->replaced = NULL;
	c->blamed = false;
	return step;
}

static int emit_event(struct compiler *c, struct event *event)
{
	const char *formula = topdown_formula(event->type, event->config);
	size_t index = 0;

	if (c->replaced)
		event->exclude = c->replaced->exclude;
	else if (formula)
		return emit_formula(c, event, formula);
	while (index < c->events.nr && !event_same(&c->events.events[index], event))
		index++;

	int step = index < c->events.nr ? 0 : event_list_add(&c->events, event, c->err);

	step = step ?: emit(c, (struct expr_node){ .op = EXPR_NAME, .args = { index } });
	/* An expression has the tool's times in seconds. */
	return event->tool ? emit_binary(c, EXPR_DIVIDE, step, emit_number(c, NSEC_PER_SEC)) : step;
}

/* An alias that several PMUs have is their sum. */
static int emit_events(struct compiler *c, const struct metric_def *def,
		       const struct expr_node *node)
{
	struct event_list found = {};
	int step = lookup_events(def, node->name, &found, c->err);

	if (step)
		return step;
	if (node->op == EXPR_SOURCE_COUNT) {
		step = emit_number(c, found.nr);
	} else {
		step = emit_event(c, &found.events[0]);
		for (size_t i = 1; step >= 0 && i < found.nr; i++)
			step = emit_binary(c, EXPR_ADD, step, emit_event(c, &found.events[i]));
	}
	event_list_free(&found);
	return step;
}

/* The value of a node if no count can change it, or NAN. */
static double constant(const struct compiler *c, const struct metric_def *def,
		       const struct expr_node *node, const double *constants)
{
	if (node->op == EXPR_LITERAL)
		return machine_literal(node->name, c->cpus);
	if (node->op == EXPR_CPUID)
		return machine_is_cpu(node->name);
	if (node->op == EXPR_HAS_EVENT)
		return lookup_has_event(def, node->name);
	return expr_apply(node, constants);
}

/* The one side that a choice takes if its test is constant, or else -1. */
static int taken_side(const struct expr_node *node, const double *constants)
{
	if (node->op != EXPR_IF || isnan(constants[node->args[1]]))
		return -1;
	return node->args[constants[node->args[1]] == 0 ? 2 : 0];
}

/* What constants rule out is not counted, and may name events that the machine lacks. */
static void mark_needed(const struct expr *expr, const double *constants, bool *needed)
{
	needed[expr->nr - 1] = true;
	for (size_t i = expr->nr; i--;) {
		const struct expr_node *node = &expr->nodes[i];
		int side = taken_side(node, constants);

		if (!needed[i] || !isnan(constants[i]))
			continue;
		if (side >= 0)
			needed[side] = true;
		for (size_t arg = 0; side < 0 && arg < node->nr_args; arg++)
			needed[node->args[arg]] = true;
	}
}

/* @steps has the step of each earlier node. */
static int emit_node(struct compiler *c, const struct metric_def *def, struct expr_node node,
		     const int *steps)
{
	if (node.op == EXPR_LITERAL)
		return event_fail(c->err, -ENODATA, "this machine does not give %s", node.name);
	if (node.op == EXPR_AGGR_NR)
		return event_fail(c->err, -EOPNOTSUPP,
				  "aggr_nr() is for uncore events, which cannot count by cgroup");
	if (node.name) {
		const struct metric_def *other = NULL;
		int ret = node.op == EXPR_NAME && !c->replaced ?
			  lookup_metric(c->table, def, node.name, &other, c->err) : 0;

		return ret ?: other ? emit_metric(c, other) : emit_events(c, def, &node);
	}
	for (size_t arg = 0; arg < node.nr_args; arg++)
		node.args[arg] = steps[node.args[arg]];
	return emit(c, node);
}

static int emit_expr(struct compiler *c, const struct metric_def *def, const struct expr *expr)
{
	double *constants = xcalloc(expr->nr, sizeof(*constants));
	bool *needed = xcalloc(expr->nr, sizeof(*needed));
	int *steps = xcalloc(expr->nr, sizeof(*steps));
	int step = 0;

	for (size_t i = 0; i < expr->nr; i++)
		constants[i] = constant(c, def, &expr->nodes[i], constants);
	mark_needed(expr, constants, needed);
	for (size_t i = 0; step >= 0 && i < expr->nr; i++) {
		int side = taken_side(&expr->nodes[i], constants);

		if (!needed[i])
			continue;
		if (!isnan(constants[i]))
			step = emit_number(c, constants[i]);
		else
			step = side >= 0 ? steps[side] : emit_node(c, def, expr->nodes[i], steps);
		steps[i] = step;
		if (step < 0 && !c->blamed) {
			event_fail(c->err, step, "column %u: %s", expr->nodes[i].column,
				   c->err->text);
			metric_def_blame(def, step, c->err);
			c->blamed = true;
		}
	}
	free(steps);
	free(needed);
	free(constants);
	return step;
}

static int emit_text(struct compiler *c, const struct metric_def *def)
{
	struct expr expr = {};
	int step = def->fault ? event_fail(c->err, -EINVAL, "%s", def->fault) :
		   lookup_check_unit(def, c->err) ?: expr_parse(&expr, def->expr, c->err);

	if (step) {
		c->blamed = true;
		return metric_def_blame(def, step, c->err);
	}
	step = emit_expr(c, def, &expr);
	expr_free(&expr);
	return step;
}

static int emit_metric(struct compiler *c, const struct metric_def *def)
{
	for (size_t i = 0; i < c->nr_references; i++) {
		if (c->references[i].def != def)
			continue;
		if (c->references[i].step < 0)
			return event_fail(c->err, -ELOOP, "'%s' is defined by itself", def->name);
		return c->references[i].step;
	}
	if (c->depth == METRIC_MAX_DEPTH)
		return event_fail(c->err, -E2BIG, "metrics refer to each other more than %d deep",
				  METRIC_MAX_DEPTH);

	size_t index = c->nr_references;

	*APPEND(c->references, c->nr_references) = (struct reference){ def, -1 };
	c->depth++;

	int step = emit_text(c, def);

	c->depth--;
	c->references[index].step = step;
	return step;
}

/* No CPU has two kinds of core, so a group of both could never count. */
static bool spans_cores(const struct event_list *events)
{
	const struct pmu *seen = NULL;

	for (size_t i = 0; i < events->nr; i++) {
		const struct pmu *pmu = event_core(&events->events[i]);

		if (!pmu)
			continue;
		if (seen && seen != pmu)
			return true;
		seen = pmu;
	}
	return false;
}

static bool may_group(const struct metric_def *def)
{
	if (!strcasecmp(def->constraint, "NO_GROUP_EVENTS_SMT"))
		return !machine_literal("#smt_on", NULL);
	return strcasecmp(def->constraint, "NO_GROUP_EVENTS");
}

/* Copy the kernel's events to the metric, then the tool's, and renumber the steps. */
static void order_events(struct compiler *c, bool group)
{
	struct event_list *to = &c->metric->events;
	size_t *moved = xcalloc(c->events.nr, sizeof(*moved)), nr_kernel = 0;

	for (int tools = 0; tools < 2; tools++) {
		nr_kernel = to->nr;
		for (size_t i = 0; i < c->events.nr; i++) {
			if (!!c->events.events[i].tool != tools)
				continue;
			moved[i] = to->nr;
			event_list_add(to, &c->events.events[i], c->err);
		}
	}
	for (size_t i = 0; group && nr_kernel > 1 && i < nr_kernel; i++) {
		to->events[i].leader = 0;
		to->events[i].grouped = true;
		to->events[i].weak = true;
		to->events[i].pinned = false;
	}
	for (size_t i = 0; i < c->metric->nr_steps; i++)
		if (c->metric->steps[i].op == EXPR_NAME)
			c->metric->steps[i].args[0] = moved[c->metric->steps[i].args[0]];
	free(moved);
}

int metric_compile(struct metric *metric, const struct metric_def *def,
		   const struct metric_table *table, const char *cpus, struct event_error *err)
{
	struct compiler c = { .metric = metric, .table = table, .cpus = cpus, .err = err };
	int result = emit_metric(&c, def);

	if (result >= 0) {
		/* A metric is printed on the row of one of its events. */
		if (!c.events.nr)
			event_list_parse(&c.events, "duration_time", err);
		order_events(&c, may_group(def) && !spans_cores(&c.events));
		metric->result = result;
		metric->values = xcalloc(metric->nr_steps, sizeof(*metric->values));
	}
	event_list_free(&c.events);
	free(c.references);
	return result < 0 ? result : 0;
}

double metric_eval(const struct metric *metric, metric_lookup_fn lookup, void *ctx)
{
	for (size_t i = 0; i < metric->nr_steps; i++) {
		const struct expr_node *step = &metric->steps[i];

		metric->values[i] = step->op == EXPR_NAME ? lookup(ctx, step->args[0]) :
							    expr_apply(step, metric->values);
	}

	double value = metric->values[metric->result] * metric->scale;

	/* Adding zero turns -0 into 0. */
	return isfinite(value) ? value + 0.0 : NAN;
}
