// SPDX-License-Identifier: GPL-2.0
/* The JSON skimmer, against a real parser, and on text that is not JSON. */
#include <jansson.h>

#include "names/skim.h"
#include "machine.h"

/* With no more room after it than is promised, so that the sanitizer sees a read too far. */
static char *with_slack(const char *text)
{
	return memcpy(xcalloc(strlen(text) + 1 + SKIM_SLACK, 1), text, strlen(text));
}

/* The marks fall at every place in a block, with long plain stretches between them. */
static const char *any_text(void)
{
	static const char *const pieces[] = {
		"\"", "\\", "{", "}", "[", "]", "|", ",", ":", "\n", "é", "k", "_z~", "\"k\":",
		"eleven long", "a stretch with no marks that is longer than two blocks",
	};
	static char text[512];
	char *end = stpcpy(text, "");

	for (size_t i = chance(7); i; i--)
		end = stpcpy(end, PICK(pieces));
	return text;
}

static json_t *any_value(int depth)
{
	size_t kind = chance(depth ? 5 : 2);

	if (kind < 2)
		return kind ? json_string(any_text()) : json_integer(chance(1000));

	json_t *outer = kind == 2 ? json_array() : json_object();

	for (size_t i = chance(6); i; i--) {
		json_t *inner = any_value(depth - 1);

		if (kind == 2)
			json_array_append_new(outer, inner);
		else
			json_object_set_new(outer, chance(3) ? any_text() : "k", inner);
	}
	return outer;
}

static void finds_what_a_parser_finds(void **state)
{
	static const size_t styles[] = { JSON_COMPACT, JSON_INDENT(2), JSON_ENSURE_ASCII };

	for (int round = 0; round < 20000; round++) {
		json_t *before = any_value(3), *wanted = json_string(any_text());
		json_t *root = json_pack("{so so}", "before", before, "k", wanted);
		char *dump = json_dumps(root, PICK(styles)), *text = with_slack(dump);
		char buffer[SKIM_STRING_SIZE];

		assert_string_equal(skim_string(buffer, skim_member(text, "k")) ?: "not found",
				    json_string_value(wanted));
		assert_null(skim_member(text, "absent"));
		free(text);
		free(dump);
		json_decref(root);
	}
}

static void stays_within_any_text(void **state)
{
	static const char *const pieces[] = {
		"{", "}", "[", "]", ",", ":", "\"", "\\", "\"k\"", "\"k\":", " ", "1", "\\u", "\xff",
	};
	size_t found = 0;

	for (int round = 0; round < 100000; round++) {
		char buffer[SKIM_STRING_SIZE], *end = stpcpy(buffer, round % 2 ? "{" : "[");

		for (size_t i = chance(24); i; i--)
			end = stpcpy(end, PICK(pieces));

		char *text = with_slack(buffer);

		for (const char *at = skim_first(text); at; at = skim_next(at))
			assert_in_range(at - text, 1, end - buffer);
		found += !!skim_string(buffer, skim_member(text, "k"));
		free(text);
	}
	assert_in_range(found, 100, 50000);
}

static void a_string_that_does_not_fit_is_refused(void **state)
{
	size_t most = SKIM_STRING_SIZE - SKIM_SLACK - 1;
	char *value = xasprintf("\"%*s\"", (int)most + 1, ""), text[SKIM_STRING_SIZE];

	assert_null(skim_string(text, value));
	value[1] = '"';
	assert_int_equal(strlen(skim_string(text, value + 1) ?: ""), most);
	free(value);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(finds_what_a_parser_finds),
		cmocka_unit_test(stays_within_any_text),
		cmocka_unit_test(a_string_that_does_not_fit_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
