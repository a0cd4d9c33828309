// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <linux/perf_event.h>

#include "cmd/record/filter.h"
#include "util/suggest.h"

/* These flags choose no kind of branch. */
#define QUALIFIERS	(PERF_SAMPLE_BRANCH_PLM_ALL | PERF_SAMPLE_BRANCH_NO_FLAGS | \
			 PERF_SAMPLE_BRANCH_NO_CYCLES)

static const struct term {
	const char *name;
	u64 bit;
} terms[] = {
	{ "any", PERF_SAMPLE_BRANCH_ANY },
	{ "any_call", PERF_SAMPLE_BRANCH_ANY_CALL },
	{ "any_ret", PERF_SAMPLE_BRANCH_ANY_RETURN },
	{ "call", PERF_SAMPLE_BRANCH_CALL },
	{ "ind_call", PERF_SAMPLE_BRANCH_IND_CALL },
	{ "ind_jmp", PERF_SAMPLE_BRANCH_IND_JUMP },
	{ "cond", PERF_SAMPLE_BRANCH_COND },
	{ "stack", PERF_SAMPLE_BRANCH_CALL_STACK },
	{ "abort_tx", PERF_SAMPLE_BRANCH_ABORT_TX },
	{ "in_tx", PERF_SAMPLE_BRANCH_IN_TX },
	{ "no_tx", PERF_SAMPLE_BRANCH_NO_TX },
	{ "u", PERF_SAMPLE_BRANCH_USER },
	{ "k", PERF_SAMPLE_BRANCH_KERNEL },
	{ "hv", PERF_SAMPLE_BRANCH_HV },
	{ "no_flags", PERF_SAMPLE_BRANCH_NO_FLAGS },
	{ "no_cycles", PERF_SAMPLE_BRANCH_NO_CYCLES },
	/* These ask for details that a profile does not keep. */
	{ "save_type", 0 },
	{ "priv", 0 },
	{ "hw_index", 0 },
	{ "counter", 0 },
};

static int add_term(const char *name, u64 *filter)
{
	struct suggestion suggestion = { .typed = name };

	for (size_t i = 0; i < ARRAY_SIZE(terms); i++) {
		if (!strcasecmp(name, terms[i].name)) {
			*filter |= terms[i].bit;
			return 0;
		}
		suggestion_offer(&suggestion, terms[i].name);
	}
	return pr_err("--branch-filter has no term '%s'%s", name,
		      suggestion_text(&suggestion, "; see cgperf-record(1)"));
}

int branch_filter_parse(const char *text, u64 *filter)
{
	char *copy = xstrdup(text);
	int err = 0;

	*filter = 0;
	for (char *rest = copy; rest && !err;)
		err = add_term(strsep(&rest, ","), filter);
	if (!(*filter & ~QUALIFIERS))
		*filter |= PERF_SAMPLE_BRANCH_ANY;
	free(copy);
	return err;
}

char *branch_filter_text(u64 filter)
{
	char *text = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(terms); i++) {
		if (filter & terms[i].bit) {
			char *longer = xasprintf("%s%s%s", text ?: "", text ? "," : "", terms[i].name);

			free(text);
			text = longer;
		}
	}
	return text;
}
