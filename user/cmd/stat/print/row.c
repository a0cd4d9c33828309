// SPDX-License-Identifier: GPL-2.0
/* Fields that look the same in more than one format. */
#include <math.h>

#include "cmd/stat/print/row.h"

const char *split_name(enum split split)
{
	static const char *const names[] = {
		[SPLIT_THREAD]	= "thread",
		[SPLIT_CPU]	= "cpu",
		[SPLIT_CORE]	= "core",
		[SPLIT_CLUSTER]	= "cluster",
		[SPLIT_DIE]	= "die",
		[SPLIT_SOCKET]	= "socket",
		[SPLIT_NODE]	= "node",
	};

	return names[split];
}

bool is_named_tree(const struct print_options *options, const struct node *node)
{
	for (size_t i = 0; i < options->nr_tops; i++)
		if (options->tops[i] == node->id)
			return true;
	return false;
}

void print_count(struct output *out, const struct row *row)
{
	double scale = row->event->scale;

	if (row->count.state != COUNTED)
		output_text(out, row->count.state == NOT_COUNTED ? "<not counted>" : "<not supported>");
	else if (scale == 1)
		output_u64(out, row->count.value);
	else
		output_fixed(out, row->count.value * scale, floor(scale) == scale ? 0 : 2);
}

void print_coverage(struct output *out, const struct count *count)
{
	if (count->running < count->enabled)
		output_fixed(out, fmin(100.0 * count->running / count->enabled, 99.99), 2);
	else
		output_text(out, "100.00");
}

void print_figure(struct output *out, const struct figure *figure)
{
	output_fixed(out, figure->value, strchr(figure->format, '.')[1] - '0');
}

void print_cgroup(const struct table *table, const struct node *node)
{
	if (table->holes)
		output_bytes(table->out, "", 1);
	else
		table->ops->cgroup(table, node);
}

/* The cgroup is formatted for the first hole, and copied from there while it is intact. */
void print_filled(const struct table *table, const struct output *rows, const struct node *node)
{
	if (!rows->used)
		return;

	const char *at = rows->buffer, *last = at + rows->used - 1, *hole = NULL;
	struct output *out = table->out;
	size_t start = 0, length = 0;

	for (; (hole = memchr(at, '\0', last - at)); at = hole + 1) {
		output_bytes(out, at, hole - at);
		if (length) {
			output_again(out, start, length);
		} else {
			start = out->used;
			table->ops->cgroup(table, node);
			length = out->used - start;
		}
		if (table->ops->trims && hole[1] == '\n') {
			output_trim(out);
			if (out->used < start + length)
				length = 0;
		}
	}
	output_bytes(out, at, last - at);
	output_end_line(out);
}

void print_subject(struct output *out, const struct subject *subject)
{
	output_text(out, subject->label);
	if (subject->part && subject->part->thread) {
		output_text(out, "-");
		output_plain(out, subject->part->thread->tid);
	}
}
