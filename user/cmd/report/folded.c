// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "cmd/report/print.h"

static void print_stack(FILE *out, const struct stacks *stacks, struct stack stack)
{
	for (size_t level = 0; level < stack.depth; level++) {
		char *name = frame_name(stacks_frame(stacks, stack.frames[level]));

		/* The format has no way to quote its separator. */
		for (char *c = strchr(name, ';'); c; c = strchr(c, ';'))
			*c = ':';
		fputs(name, out);
		fputc(level + 1 < stack.depth ? ';' : ' ', out);
		free(name);
	}
}

void report_folded(FILE *out, const struct report *report)
{
	const struct stacks *stacks = report->view->stacks;
	struct ranking ranking = {};

	rank_streams(&ranking, report->view, report->cgroup, report->limits);
	for (size_t i = 0; i < ranking.hot && !ferror(out); i++) {
		print_stack(out, stacks, stacks_get(stacks, ranking.stacks[i]));
		fprintf(out, "%llu\n", ranking.hits[ranking.stacks[i]]);
	}
	ranking_free(&ranking);
}
