/* SPDX-License-Identifier: GPL-2.0 */
/* Parses the expressions of perf's metrics, and does their arithmetic. */
#ifndef CGPERF_METRIC_EXPR_H
#define CGPERF_METRIC_EXPR_H

#include "event/event.h"
#include "util/util.h"

/* These limit an expression's bytes, and its levels of parentheses, calls, signs and elses. */
#define EXPR_MAX_TEXT		16384
#define EXPR_MAX_NESTING	128

enum expr_op {
	EXPR_NUMBER,
	/* These nodes have a name, which the caller gives a value. */
	EXPR_NAME, EXPR_LITERAL, EXPR_HAS_EVENT, EXPR_SOURCE_COUNT, EXPR_AGGR_NR, EXPR_CPUID,
	/* These nodes have operands. */
	EXPR_NEGATE,
	EXPR_OR, EXPR_XOR, EXPR_AND, EXPR_LESS, EXPR_GREATER,
	EXPR_ADD, EXPR_SUBTRACT, EXPR_MULTIPLY, EXPR_DIVIDE, EXPR_REMAINDER,
	EXPR_MIN, EXPR_MAX, EXPR_RATIO,
	EXPR_IF,	/* args[0] if args[1] else args[2] */
};

struct expr_node {
	enum expr_op op;
	u32 column;	/* from 1 */
	u32 nr_args;
	u32 args[3];	/* indices of earlier nodes */
	double number;
	char *name;	/* without escapes, and with slashes for its @ signs */
};

/* Operands come before the nodes that use them, and the last node is the whole expression. */
struct expr {
	struct expr_node *nodes;
	size_t nr;
};

/* An error's text begins "column N: ". Only the names of literals are checked here. */
int expr_parse(struct expr *expr, const char *text, struct event_error *err);
void expr_free(struct expr *expr);

/*
 * The value of a node, given those of the nodes before it. NAN stands for a
 * value that is not known, as does the result for a node with a name.
 */
double expr_apply(const struct expr_node *node, const double *values);

#endif /* CGPERF_METRIC_EXPR_H */
