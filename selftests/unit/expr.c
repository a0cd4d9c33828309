// SPDX-License-Identifier: GPL-2.0
/* The grammar and arithmetic of metric expressions. */
#include <math.h>

#include "machine.h"
#include "metric/expr.h"

static struct event_error err;

/* Every name is unknown. */
static double value_of(const char *text)
{
	struct expr expr;

	if (expr_parse(&expr, text, &err))
		fail_msg("%.100s: %s", text, err.text);

	double *values = xcalloc(expr.nr, sizeof(*values)), value = NAN;

	for (size_t i = 0; i < expr.nr; i++)
		value = values[i] = expr_apply(&expr.nodes[i], values);
	free(values);
	expr_free(&expr);
	return value;
}

static void check_value(const char *text, double expected)
{
	double value = value_of(text);

	if (value != expected && !(isnan(value) && isnan(expected)))
		fail_msg("%.500s is %g, not %g", text, value, expected);
}

static void check_refusal(const char *text, const char *reason)
{
	struct expr expr;

	if (!expr_parse(&expr, text, &err))
		fail_msg("'%.100s' was taken", text);
	assert_contains(err.text, reason);
}

static void test_arithmetic(void **state)
{
	check_value("2 + 3 * 4 - 6 / 4", 12.5);
	check_value("8 - 3 - 2", 3);
	check_value("-(2) * --3", -6);
	check_value(".5 + 2. + 25e-2 + 1e2", 102.75);
	check_value("7.9 % 4.2", 3);
	check_value("-7 % 4", -3);
	check_value("min(3, 2) + max(10, 20)", 22);
	check_value("d_ratio(1, 4) + d_ratio(1, 0)", 0.25);
	check_value("1 / 0", NAN);
	check_value("1 % 0.5", NAN);
}

static void test_logic(void **state)
{
	check_value("4 | 2", 1);
	check_value("4 & 2", 1);
	check_value("2 ^ 3", 0);
	check_value("1 | 1 ^ 1", 1);
	check_value("1 ^ 1 & 0", 1);
	check_value("1 + 1 > 1 & 2 < 3", 1);
	check_value("1 if 0 else 2 if 0 else 3", 3);
	check_value("1 + 1 if 2 > 1 else 5", 2);
}

static void test_unknown_values_spread_only_where_they_matter(void **state)
{
	static const char *const unknown[] = {
		"NaN", "x * 0", "max(x, 1)", "min(1, x)", "d_ratio(x, 0)", "x > 1", "x | 0",
		"1 & x", "x ^ 0", "1 if x else 1",
	};

	for (size_t i = 0; i < ARRAY_SIZE(unknown); i++)
		check_value(unknown[i], NAN);
	check_value("x if 0 else 2", 2);
	check_value("cycles-instructions", NAN);
	check_value("x | 3", 1);
	check_value("0 & x", 0);
}

static void test_names(void **state)
{
	static const char *const names[][2] = {
		{ "page\\-faults:u", "page-faults:u" },
		{ "cpu@UOPS.ANY\\,cmask\\=0x1@k", "cpu/UOPS.ANY,cmask=0x1/k" },
		{ "chip@x\\,core\\=?@", "chip/x,core=0/" },
		{ "msr@tsc\\,cpu=cpu_core@", "msr/tsc,cpu=cpu_core/" },
		{ "4k_pages", "4k_pages" },
		{ "iffy", "iffy" },
		{ "minimum", "minimum" },
		{ "strcmp_cpuid_str(0x410fd490)", "0x410fd490" },
	};
	struct expr expr;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		assert_int_equal(expr_parse(&expr, names[i][0], &err), 0);
		assert_int_equal(expr.nr, 1);
		assert_string_equal(expr.nodes->name, names[i][1]);
		expr_free(&expr);
	}
}

static void test_errors_give_the_column(void **state)
{
	check_refusal("", "column 1: expected a value at the end");
	check_refusal("a + * b", "column 5: expected a value before '* b'");
	check_refusal("(a + b", "column 7: expected ')'");
	check_refusal("a b", "column 3: expected an operator");
	check_refusal("a <= b", "column 4: expected a value");
	check_refusal("a if b", "column 7: expected 'else'");
	check_refusal("max(a)", "column 6: expected ','");
	check_refusal("has_event(-a)", "column 11: expected a name");
	check_refusal("2 * #smt_onn", "column 5: no literal '#smt_onn'; did you mean '#smt_on'?");
	check_refusal("2 * ref-cycles-cs", "column 5: in 'ref-cycles', each '-' needs a backslash");
	check_refusal("branch-instructions", "in 'branch-instructions', each '-'");
	check_refusal("1e999", "column 1: the number is too large");
	check_refusal("a\\", "column 2: expected an operator");
}

static const char *wrapped(const char *before, size_t times, const char *after)
{
	static char buffer[16 * EXPR_MAX_TEXT];
	char *end = buffer;

	for (size_t i = 0; i < times; i++)
		end = stpcpy(end, before);
	end = stpcpy(end, "1");
	for (size_t i = 0; i < times; i++)
		end = stpcpy(end, after);
	return buffer;
}

static void test_limits(void **state)
{
	static const char *const nests[][2] = {
		{ "(", ")" }, { "-", "" }, { "max(0,", ")" }, { "0 if 0 else ", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(nests); i++) {
		check_value(wrapped(nests[i][0], EXPR_MAX_NESTING, nests[i][1]), 1);
		check_refusal(wrapped(nests[i][0], EXPR_MAX_NESTING + 1, nests[i][1]),
			      "nested more than 128 deep");
	}
	check_value(wrapped("1+", 8191, ""), 8192);
	check_refusal(wrapped("1+", 8192, ""), "at most 16384 bytes");
}

/*
 * Writes an expression with only the parentheses that precedence calls for, and
 * returns what C makes of it. It binds at least as tightly as @floor.
 */
static double random_expr(char **text, int depth, int floor)
{
	static const char signs[] = "?|^&<>+-*";
	static const int strengths[] = { 0, 1, 2, 3, 4, 4, 5, 5, 6 };
	size_t op = chance(ARRAY_SIZE(strengths));

	if (!depth || !chance(5)) {
		int number = (int)chance(7) - 2;

		*text += sprintf(*text, "%d", number);
		return number;
	}

	bool enclose = strengths[op] < floor;

	*text = stpcpy(*text, enclose ? "(" : "");

	double a = random_expr(text, depth - 1, strengths[op] ?: 1);

	*text += op ? sprintf(*text, chance(2) ? " %c " : "%c", signs[op]) : sprintf(*text, " if ");

	double b = random_expr(text, depth - 1, strengths[op] + 1), c = 0;

	if (!op) {
		*text = stpcpy(*text, " else ");
		c = random_expr(text, depth - 1, 0);
	}
	*text = stpcpy(*text, enclose ? ")" : "");

	const double results[] = {
		b ? a : c, a || b, !a != !b, a && b, (a < b), (a > b), a + b, a - b, a * b,
	};

	return results[op];
}

static void test_random_expressions_agree_with_c(void **state)
{
	for (int round = 0; round < 5000; round++) {
		char text[8192], *end = text;
		double expected = random_expr(&end, 5, 0);

		check_value(text, expected);
	}
}

static void test_damaged_expressions_are_refused_within_their_text(void **state)
{
	size_t refused = 0, rounds = 5000;

	for (size_t round = 0; round < rounds; round++) {
		char text[8192], *end = text;
		struct expr expr;

		random_expr(&end, 4, 0);
		text[chance(end - text)] = PICK("(),#@\\.e-x \xff");
		if (expr_parse(&expr, text, &err)) {
			assert_in_range(strtoul(err.text + strlen("column"), NULL, 10), 1,
					strlen(text) + 1);
			refused++;
		}
		for (size_t i = 0; i < expr.nr; i++)
			for (size_t arg = 0; arg < expr.nodes[i].nr_args; arg++)
				assert_true(expr.nodes[i].args[arg] < i);
		expr_free(&expr);
	}
	assert_in_range(refused, 1, rounds - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_arithmetic),
		cmocka_unit_test(test_logic),
		cmocka_unit_test(test_unknown_values_spread_only_where_they_matter),
		cmocka_unit_test(test_names),
		cmocka_unit_test(test_errors_give_the_column),
		cmocka_unit_test(test_limits),
		cmocka_unit_test(test_random_expressions_agree_with_c),
		cmocka_unit_test(test_damaged_expressions_are_refused_within_their_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
