// SPDX-License-Identifier: GPL-2.0
/*
 *	choice:		binary [if binary else choice]
 *	binary:		operand [OPERATOR operand]...
 *	operand:	NUMBER | NAME | #LITERAL | -operand | (choice) |
 *			FUNCTION(choice, choice) | QUESTION(NAME)
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "event/sources.h"
#include "metric/expr.h"
#include "metric/machine.h"

#define DIGITS		"0123456789"
#define LETTERS		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define NAME_CHARACTERS	LETTERS DIGITS "_.:?"
#define SIGNS		"-,="

static const struct binary {
	char sign;
	int strength;
	enum expr_op op;
} binaries[] = {
	{ '|', 1, EXPR_OR },
	{ '^', 2, EXPR_XOR },
	{ '&', 3, EXPR_AND },
	{ '<', 4, EXPR_LESS },
	{ '>', 4, EXPR_GREATER },
	{ '+', 5, EXPR_ADD },
	{ '-', 5, EXPR_SUBTRACT },
	{ '*', 6, EXPR_MULTIPLY },
	{ '/', 6, EXPR_DIVIDE },
	{ '%', 6, EXPR_REMAINDER },
};

static const struct function {
	const char *name;
	enum expr_op op;
} functions[] = {
	{ "min", EXPR_MIN },
	{ "max", EXPR_MAX },
	{ "d_ratio", EXPR_RATIO },
	{ "has_event", EXPR_HAS_EVENT },
	{ "source_count", EXPR_SOURCE_COUNT },
	{ "aggr_nr", EXPR_AGGR_NR },
	{ "strcmp_cpuid_str", EXPR_CPUID },
};

/* The parse_*() functions return the index of their node, or a negative errno. */
struct expr_parser {
	struct expr *expr;
	const char *text;
	const char *at;		/* never at a blank */
	int nesting;
	struct event_error *err;
};

static int parse_choice(struct expr_parser *p);

static u32 column(const struct expr_parser *p)
{
	return p->at - p->text + 1;
}

static void advance(struct expr_parser *p, size_t length)
{
	p->at += length;
	p->at += strspn(p->at, " \t\r\n");
}

/* A sign is part of a name after a backslash, or among a PMU's terms, between two @. */
static size_t name_length(const char *text)
{
	bool in_terms = false;
	size_t length = 0;

	for (;;) {
		length += strspn(text + length, in_terms ? NAME_CHARACTERS SIGNS : NAME_CHARACTERS);
		if (text[length] == '@')
			in_terms = !in_terms;
		else if (text[length] == '\\' && text[length + 1] && strchr(SIGNS, text[length + 1]))
			length++;
		else
			return length;
		length++;
	}
}

/* Left alone, ref-cycles would be the raw event 0xef less the cycles. */
static int check_dashes(struct expr_parser *p)
{
	char *word = xstrndup(p->at, MIN(strspn(p->at, LETTERS DIGITS "_-"), EVENT_MAX_NAME));
	struct event event;
	int ret = 0;

	for (char *dash; !ret && (dash = strrchr(word, '-')); *dash = '\0')
		if (generic_find(word, &event))
			ret = event_fail(p->err, -EINVAL,
					 "column %u: in '%.100s', each '-' needs a backslash before it, which is two in JSON",
					 column(p), word);
	free(word);
	return ret;
}

/* Decimal alone: strtod() would also take 0x1f and "infinity", which are names. */
static size_t number_length(const char *text)
{
	size_t length = strspn(text, DIGITS);

	if (text[length] == '.')
		length += 1 + strspn(text + length + 1, DIGITS);
	if (length == (text[0] == '.'))
		return 0;
	if (text[length] == 'e' || text[length] == 'E') {
		size_t sign = text[length + 1] == '-' || text[length + 1] == '+';
		size_t digits = strspn(text + length + 1 + sign, DIGITS);

		length += digits ? 1 + sign + digits : 0;
	}
	return length;
}

static bool at_word(const struct expr_parser *p, const char *word)
{
	return name_length(p->at) == strlen(word) && !strncmp(p->at, word, strlen(word));
}

static int fail_wanting(struct expr_parser *p, const char *what)
{
	if (!*p->at)
		return event_fail(p->err, -EINVAL, "column %u: expected %s at the end", column(p),
				  what);
	return event_fail(p->err, -EINVAL, "column %u: expected %s before '%.20s'", column(p),
			  what, p->at);
}

static int expect(struct expr_parser *p, char sign)
{
	if (*p->at != sign)
		return fail_wanting(p, (char[]){ '\'', sign, '\'', '\0' });
	advance(p, 1);
	return 0;
}

static int add_node(struct expr_parser *p, struct expr_node node)
{
	*APPEND(p->expr->nodes, p->expr->nr) = node;
	return p->expr->nr - 1;
}

static int descend(struct expr_parser *p, int (*parse)(struct expr_parser *p))
{
	if (p->nesting == EXPR_MAX_NESTING)
		return event_fail(p->err, -E2BIG, "column %u: nested more than %d deep", column(p),
				  EXPR_MAX_NESTING);
	p->nesting++;

	int ret = parse(p);

	p->nesting--;
	return ret;
}

static int parse_name(struct expr_parser *p, enum expr_op op)
{
	size_t length = name_length(p->at);

	if (!length || at_word(p, "if") || at_word(p, "else"))
		return fail_wanting(p, op == EXPR_NAME ? "a value" : "a name");
	if (check_dashes(p))
		return -EINVAL;

	struct expr_node node = { .op = op, .column = column(p), .name = xcalloc(length + 1, 1) };
	char *to = node.name;

	/* '?' is a parameter that perf counts up from 0, and only on POWER. */
	for (const char *from = p->at; from < p->at + length; from++)
		if (*from != '\\')
			*to++ = *from == '@' ? '/' : *from == '?' ? '0' : *from;
	advance(p, length);
	return add_node(p, node);
}

static int parse_literal(struct expr_parser *p)
{
	size_t length = 1 + strspn(p->at + 1, LETTERS DIGITS "_");
	int index = add_node(p, (struct expr_node){
		.op = EXPR_LITERAL, .column = column(p), .name = xstrndup(p->at, length),
	});
	int ret = machine_check_literal(p->expr->nodes[index].name, p->err);

	if (ret)
		return event_fail(p->err, ret, "column %u: %s", column(p), p->err->text);
	advance(p, length);
	return index;
}

static int parse_number(struct expr_parser *p, size_t length)
{
	struct expr_node node = { .column = column(p), .number = strtod(p->at, NULL) };

	if (isinf(node.number))
		return event_fail(p->err, -ERANGE, "column %u: the number is too large", column(p));
	advance(p, length);
	return add_node(p, node);
}

/* A choice, and the sign that must follow it. */
static int parse_enclosed(struct expr_parser *p, char end)
{
	int index = descend(p, parse_choice);

	return index < 0 ? index : expect(p, end) ?: index;
}

static int parse_call(struct expr_parser *p, const struct function *function)
{
	u32 start = column(p);

	advance(p, strlen(function->name));

	int first = expect(p, '(');

	if (first)
		return first;
	if (function->op < EXPR_NEGATE) {
		first = parse_name(p, function->op);
		return first < 0 ? first : expect(p, ')') ?: first;
	}
	first = parse_enclosed(p, ',');

	int second = first < 0 ? first : parse_enclosed(p, ')');

	if (second < 0)
		return second;
	return add_node(p, (struct expr_node){
		.op = function->op, .column = start, .nr_args = 2, .args = { first, second },
	});
}

static int parse_operand(struct expr_parser *p)
{
	size_t length = number_length(p->at);
	u32 start = column(p);

	if (length && length >= name_length(p->at))
		return parse_number(p, length);
	if (at_word(p, "NaN"))
		return parse_number(p, strlen("NaN"));
	if (*p->at == '#')
		return parse_literal(p);
	if (*p->at == '(') {
		advance(p, 1);
		return parse_enclosed(p, ')');
	}
	if (*p->at == '-') {
		advance(p, 1);

		int operand = descend(p, parse_operand);

		return operand < 0 ? operand : add_node(p, (struct expr_node){
			.op = EXPR_NEGATE, .column = start, .nr_args = 1, .args = { operand },
		});
	}
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		if (at_word(p, functions[i].name))
			return parse_call(p, &functions[i]);
	return parse_name(p, EXPR_NAME);
}

static const struct binary *binary_at(const struct expr_parser *p)
{
	for (size_t i = 0; i < ARRAY_SIZE(binaries); i++)
		if (*p->at == binaries[i].sign)
			return &binaries[i];
	return NULL;
}

/* Takes the operators that bind more tightly than @floor. */
static int parse_binary(struct expr_parser *p, int floor)
{
	int left = parse_operand(p);

	while (left >= 0) {
		const struct binary *binary = binary_at(p);
		u32 start = column(p);

		if (!binary || binary->strength <= floor)
			break;
		advance(p, 1);

		int right = parse_binary(p, binary->strength);

		left = right < 0 ? right : add_node(p, (struct expr_node){
			.op = binary->op, .column = start, .nr_args = 2, .args = { left, right },
		});
	}
	return left;
}

static int parse_choice(struct expr_parser *p)
{
	int yes = parse_binary(p, 0);
	u32 start = column(p);

	if (yes < 0 || !at_word(p, "if"))
		return yes;
	advance(p, strlen("if"));

	int test = parse_binary(p, 0);

	if (test < 0)
		return test;
	if (!at_word(p, "else"))
		return fail_wanting(p, "'else'");
	advance(p, strlen("else"));

	int no = descend(p, parse_choice);

	return no < 0 ? no : add_node(p, (struct expr_node){
		.op = EXPR_IF, .column = start, .nr_args = 3, .args = { yes, test, no },
	});
}

int expr_parse(struct expr *expr, const char *text, struct event_error *err)
{
	struct expr_parser parser = { .expr = expr, .text = text, .at = text, .err = err };

	*expr = (struct expr){};
	if (strnlen(text, EXPR_MAX_TEXT + 1) > EXPR_MAX_TEXT)
		return event_fail(err, -E2BIG, "column %d: an expression is at most %d bytes",
				  EXPR_MAX_TEXT + 1, EXPR_MAX_TEXT);
	advance(&parser, 0);

	int ret = parse_choice(&parser);

	if (ret >= 0)
		ret = *parser.at ? fail_wanting(&parser, "an operator") : 0;
	if (ret)
		expr_free(expr);
	return ret;
}

void expr_free(struct expr *expr)
{
	for (size_t i = 0; i < expr->nr; i++)
		free(expr->nodes[i].name);
	free(expr->nodes);
	*expr = (struct expr){};
}

static double apply_binary(enum expr_op op, double a, double b)
{
	/* One side can settle these, whatever the other is. */
	if (op == EXPR_OR && (fabs(a) > 0 || fabs(b) > 0))
		return 1;
	if (op == EXPR_AND && (a == 0 || b == 0))
		return 0;
	if (isnan(a) || isnan(b))
		return NAN;

	switch (op) {
	case EXPR_OR:
		return 0;
	case EXPR_AND:
		return 1;
	case EXPR_XOR:
		return (a == 0) != (b == 0);
	case EXPR_LESS:
		return a < b;
	case EXPR_GREATER:
		return a > b;
	case EXPR_ADD:
		return a + b;
	case EXPR_SUBTRACT:
		return a - b;
	case EXPR_MULTIPLY:
		return a * b;
	case EXPR_DIVIDE:
		return b == 0 ? NAN : a / b;
	case EXPR_RATIO:
		return b == 0 ? 0 : a / b;
	case EXPR_REMAINDER:
		return fmod(trunc(a), trunc(b));
	default:
		return op == EXPR_MIN ? fmin(a, b) : fmax(a, b);
	}
}

double expr_apply(const struct expr_node *node, const double *values)
{
	const u32 *args = node->args;

	if (!node->nr_args)
		return node->op == EXPR_NUMBER ? node->number : NAN;
	if (node->op == EXPR_NEGATE)
		return -values[args[0]];
	if (node->op == EXPR_IF)
		return isnan(values[args[1]]) ? NAN : values[args[values[args[1]] == 0 ? 2 : 0]];
	return apply_binary(node->op, values[args[0]], values[args[1]]);
}
