// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>

#include "cmd/top/state.h"

void top_rebuild(struct top *top)
{
	struct cursor *cursor = &top->cursor;
	struct lines *lines = &top->lines;

	lines_build(lines, top->threads ?: top->watch.run, &top->columns, &top->arrangement,
		    top->page);
	cursor->line = MIN(cursor->line, lines->count - !!lines->count);
	for (size_t i = 0; cursor->id && i < lines->count; i++)
		if (lines->all[i].node->id == cursor->id && lines->all[i].part->key == cursor->key)
			cursor->line = i;
}

char *top_summary(const struct top *top)
{
	const struct arrangement *arrangement = &top->arrangement;
	const struct lines *lines = &top->lines;
	bool by_name = arrangement->sort == top->columns.count;
	char *filter = text_safe(arrangement->filter);
	char *summary = xasprintf("%s: %zu %s%s, %s, %.1f s, by %s%s%s%s%s",
				  node_title(lines->run->targets[0]->root), lines->total,
				  top->threads ? "thread" : "cgroup", lines->total == 1 ? "" : "s",
				  arrangement->scope == SCOPE_OWN ? "own" : "inclusive",
				  (double)run_elapsed(lines->run, SPAN_INTERVAL) / NSEC_PER_SEC,
				  by_name ? "name" : top->columns.all[arrangement->sort].title,
				  arrangement->reversed ? " reversed" : "",
				  lines->hides_idle ? ", idle hidden" : "",
				  *filter ? ", filter " : "", filter);

	free(filter);
	return summary;
}
