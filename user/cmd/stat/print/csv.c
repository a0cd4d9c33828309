// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "cmd/stat/print/row.h"
#include "util/csv.h"

static void separate(const struct table *table)
{
	/* After an empty first field, it would make the line a comment. */
	if (*table->options->separator == '#' && output_line_is_empty(table->out))
		output_text(table->out, "\"\"");
	for (const char *at = table->options->separator; *at; at++)
		output_bytes(table->out, at, 1);
}

static void quote(const struct table *table, size_t start)
{
	csv_quote(table->out, start, table->options->separator);
}

static void text(const struct table *table, const char *field)
{
	size_t start = table->out->used, plain = 0;
	char first = *table->options->separator;

	/* Nearly every field is short and plain, and needs only this one pass. */
	while (field[plain] && field[plain] != '"' && field[plain] != first)
		plain++;
	output_bytes(table->out, field, plain);
	if (field[plain] || *field == '#') {
		output_text(table->out, field + plain);
		quote(table, start);
	}
}

/* A field, and the separator after it. */
static void field(const struct table *table, const char *field)
{
	text(table, field);
	separate(table);
}

static void begin_line(const struct table *table, const struct subject *subject)
{
	struct output *out = table->out;

	if (table->stamped) {
		output_seconds(out, table->run->header.elapsed);
		separate(table);
	} else if (table->options->csv_summary) {
		field(table, "summary");
	}
	if (subject->label) {
		size_t start = out->used;

		print_subject(out, subject);
		quote(table, start);
		separate(table);
	}
	if (split_sums_cpus(table->run->split)) {
		output_u64(out, subject->nr_cpus);
		separate(table);
	}
}

static void csv_cgroup(const struct table *table, const struct node *node)
{
	if (table->options->cgroups)
		field(table, node->path);
	for (enum name_field i = 0; table->options->names && i < NAME_FIELDS; i++)
		field(table, node_names(node)->fields[i] ?: "");
}

/* A figure's number, and the separator after it, which may be a minus sign. */
static void number(const struct table *table, const struct figure *figure)
{
	size_t start = table->out->used;

	if (!isnan(figure->value))
		print_figure(table->out, figure);
	if (figure->value < 0)
		quote(table, start);
	separate(table);
}

static void end_line(const struct table *table, const struct figure *figure)
{
	number(table, figure);
	if (!isnan(figure->value) || figure->named)
		text(table, figure->unit);
	output_end_line(table->out);
}

static void csv_row(const struct table *table, const struct row *row)
{
	struct output *out = table->out;

	begin_line(table, row->subject);

	size_t start = out->used;

	print_count(out, row);
	if (row->count.state != COUNTED)
		quote(table, start);
	separate(table);
	field(table, row->event->unit);
	field(table, row->label);
	print_cgroup(table, row->subject->node);
	if (table->repeats) {
		start = out->used;
		output_fixed(out, row->count.variance, 2);
		output_text(out, "%");
		quote(table, start);
		separate(table);
	}
	output_u64(out, row->count.running);
	separate(table);
	print_coverage(out, &row->count);
	separate(table);
	end_line(table, &row->figures[0]);

	for (size_t i = 1; i < row->nr_figures; i++) {
		begin_line(table, row->subject);
		for (int empty = 0; empty < 3; empty++)
			separate(table);
		print_cgroup(table, row->subject->node);
		for (int empty = 0; empty < 2 + !!table->repeats; empty++)
			separate(table);
		end_line(table, &row->figures[i]);
	}
}

static void csv_begin(const struct table *table)
{
	enum split split = table->run->split;

	if (!table->options->metric_only || table->number)
		return;
	if (table->stamped || table->options->csv_summary)
		field(table, "time");
	if (split != SPLIT_NONE)
		field(table, split == SPLIT_THREAD ? "comm-pid" : split_name(split));
	if (split_sums_cpus(split))
		field(table, "cpus");
	if (table->options->cgroups)
		field(table, "cgroup");
	for (enum name_field i = 0; table->options->names && i < NAME_FIELDS; i++)
		field(table, name_keys[i]);
	for (size_t i = 0; i < table->nr_columns; i++)
		field(table, table->columns[i].unit);
	output_end_line(table->out);
}

static void csv_figures(const struct table *table, const struct row *row)
{
	begin_line(table, row->subject);
	print_cgroup(table, row->subject->node);
	for (size_t i = 0; i < row->nr_figures; i++)
		number(table, &row->figures[i]);
	output_end_line(table->out);
}

const struct format_ops csv_ops = {
	.begin = csv_begin,
	.row = csv_row,
	.figures = csv_figures,
	.cgroup = csv_cgroup,
};
