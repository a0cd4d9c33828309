// SPDX-License-Identifier: GPL-2.0
/* The columns of --metric-only. They depend on the events, and never on the counts. */
#include <math.h>
#include <stdlib.h>

#include "cmd/stat/print/internal.h"
#include "metric/derived.h"

static bool has_column(const struct table *table, const char *heading)
{
	for (size_t i = 0; i < table->nr_columns; i++)
		if (!strcmp(table->columns[i].unit, heading))
			return true;
	return false;
}

static void add_column(struct table *table, const char *format, char *heading)
{
	*APPEND(table->columns, table->nr_columns) = (struct figure){ NAN, format, heading };
}

/* perf leaves out rates, and puts the event before a unit such as "of all branches". */
static void add_stat(struct report *report, const struct derived_stat *stat,
		     struct column_source source)
{
	struct table *table = &report->table;
	size_t nr_sources = table->nr_columns;

	if (isnan(stat->value) || strstr(stat->unit, "/sec") || !strcmp(stat->unit, "CPUs utilized"))
		return;

	bool needs_event = !strncmp(stat->unit, "of all", 6) || has_column(table, stat->unit);

	*APPEND(report->sources, nr_sources) = source;
	add_column(table, stat->format,
		   needs_event ? xasprintf("%s %s", report->labels[source.event], stat->unit) :
				 xstrdup(stat->unit));
}

/* Those that there would be if every event counted. */
static void add_stats(struct report *report)
{
	struct derived_scope scope = {};

	for (size_t i = 0; i < report->run->events->nr; i++)
		derived_put(report->derived, scope, i, 1);
	for (size_t i = 0; i < report->run->events->nr; i++) {
		struct derived_stat stats[DERIVED_MAX];
		size_t count = derived_get(report->derived, scope, i, 1, 1, stats);

		for (size_t j = 0; j < count; j++)
			add_stat(report, &stats[j], (struct column_source){ i, j });
	}
	derived_clear(report->derived);
}

int columns_find(struct report *report)
{
	const struct report_options *options = report->options;

	for (size_t i = 0; i < options->nr_metrics; i++)
		add_column(&report->table, options->metrics[i].metric->format,
			   xstrdup(report->metric_units[i]));
	if (!options->nr_metrics)
		add_stats(report);
	if (!report->table.nr_columns)
		return pr_err("--metric-only has nothing to show for these events; choose metrics with -M");
	return 0;
}
