// SPDX-License-Identifier: GPL-2.0
/* One object a line. The spacing and the decimals are perf's, which no library writes. */
#include <math.h>

#include "cmd/stat/print/row.h"

static void part(const struct table *table, const struct subject *subject)
{
	enum split split = table->run->split;
	struct output *out = table->out;
	bool numbered = split == SPLIT_CPU && !strncmp(subject->label, "CPU", strlen("CPU"));

	output_text(out, "\"");
	output_text(out, split_name(split));
	output_text(out, "\" : \"");
	output_json_string(out, subject->label + (numbered ? strlen("CPU") : 0));
	if (subject->part && subject->part->thread) {
		output_text(out, "-");
		output_u64(out, subject->part->thread->tid);
	}
	output_text(out, "\", ");
	if (split_sums_cpus(split)) {
		output_text(out, "\"aggregate-number\" : ");
		output_u64(out, subject->nr_cpus);
		output_text(out, ", ");
	}
}

static void begin_object(const struct table *table, const struct subject *subject)
{
	struct output *out = table->out;

	output_text(out, "{");
	if (table->stamped) {
		output_text(out, "\"interval\" : ");
		output_seconds(out, table->run->header.elapsed);
		output_text(out, ", ");
	}
	if (subject->label)
		part(table, subject);
}

static void json_cgroup(const struct table *table, const struct node *node)
{
	struct output *out = table->out;

	if (table->options->cgroups)
		output_json_member(out, "cgroup", node->path);
	for (enum name_field i = 0; table->options->names && i < NAME_FIELDS; i++)
		if (node_names(node)->fields[i])
			output_json_member(out, name_keys[i], node_names(node)->fields[i]);
	if (!node->target->tree)
		return;
	output_text(out, "\"cgroup-id\" : ");
	output_u64(out, node->id);
	output_text(out, ", ");
	if (node->gone)
		output_text(out, "\"removed\" : true, ");
}

/* As in perf, both keys are always there. A blank stat is a zero with no unit. */
static void end_object(struct output *out, const struct figure *figure)
{
	if (isnan(figure->value) && !figure->named) {
		output_text(out, "\"metric-value\" : \"0.000000\", \"metric-unit\" : \"\"}");
	} else {
		output_text(out, "\"metric-value\" : \"");
		if (isnan(figure->value))
			output_text(out, "nan");
		else
			output_fixed(out, figure->value, 6);
		output_text(out, "\", \"metric-unit\" : \"");
		output_json_string(out, figure->unit);
		output_text(out, "\"}");
	}
	output_end_line(out);
}

static void counter_value(struct output *out, const struct row *row)
{
	output_text(out, "\"counter-value\" : \"");
	if (row->count.state != COUNTED) {
		print_count(out, row);
	} else if (row->event->scale == 1) {
		output_u64(out, row->count.value);
		output_text(out, ".000000");
	} else {
		output_fixed(out, row->count.value * row->event->scale, 6);
	}
	output_text(out, "\", ");
}

static void json_row(const struct table *table, const struct row *row)
{
	struct output *out = table->out;

	begin_object(table, row->subject);
	counter_value(out, row);
	/* Among the names, "unit" is systemd's. */
	output_json_member(out, table->options->names ? "counter-unit" : "unit", row->event->unit);
	output_json_member(out, "event", row->label);
	print_cgroup(table, row->subject->node);
	if (table->repeats) {
		output_text(out, "\"variance\" : ");
		output_fixed(out, row->count.variance, 2);
		output_text(out, ", ");
	}
	output_text(out, "\"event-runtime\" : ");
	output_u64(out, row->count.running);
	output_text(out, ", \"pcnt-running\" : ");
	print_coverage(out, &row->count);
	output_text(out, ", ");
	end_object(out, &row->figures[0]);

	for (size_t i = 1; i < row->nr_figures; i++) {
		begin_object(table, row->subject);
		print_cgroup(table, row->subject->node);
		end_object(out, &row->figures[i]);
	}
}

static void json_figures(const struct table *table, const struct row *row)
{
	struct output *out = table->out;
	bool any = false;

	begin_object(table, row->subject);
	print_cgroup(table, row->subject->node);
	for (size_t i = 0; i < row->nr_figures; i++) {
		if (isnan(row->figures[i].value))
			continue;
		output_text(out, any ? ", \"" : "\"");
		output_json_string(out, table->columns[i].unit);
		output_text(out, "\" : \"");
		print_figure(out, &row->figures[i]);
		output_text(out, "\"");
		any = true;
	}
	output_text(out, any ? "}" : "\"metric-value\" : \"none\"}");
	output_end_line(out);
}

void json_audit(struct output *out, const char *label, u64 rows, u64 advance)
{
	output_text(out, "{");
	output_json_member(out, "audit", label);
	output_printf(out, "\"rows\" : %llu, \"advance\" : %llu}\n", rows, advance);
}

const struct format_ops json_ops = {
	.row = json_row,
	.figures = json_figures,
	.cgroup = json_cgroup,
};
