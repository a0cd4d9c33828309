// SPDX-License-Identifier: GPL-2.0
/* What the options mean together. */
#include <strings.h>

#include "cmd/commands.h"
#include "cmd/stat/options.h"
#include "event/parse.h"

static const char *conflict(const struct stat_options *options)
{
	bool tree = options->trees.count, repeats = options->repeat != 1;

	if (!!options->nr_positions + !!options->lists.count + tree > 1)
		return "give only one of -G, --for-each-cgroup and --tree";
	if (options->command && !options->all_cpus && !options->cpu_text && !tree)
		return "cgperf counts whole CPUs while the command runs, not the command alone: add -a or -C";
	if (!tree && options->print.scope == SCOPE_OWN)
		return "--self needs --tree";
	if (!tree && options->print.depth != DEPTH_ALL)
		return "--depth needs --tree";
	if (options->print.names && !tree && !options->nr_positions && !options->lists.count)
		return "--names needs cgroups: give --tree, --for-each-cgroup or -G";
	if (options->interval_count && !options->interval_ms)
		return "--interval-count needs -I";
	if (options->timeout_ms && options->interval_ms)
		return "give -I or --timeout, not both; --interval-count ends a run of intervals";
	if (repeats && options->interval_ms)
		return "give -I or -r, not both";
	if (repeats && !options->command)
		return "-r needs a command to repeat";
	if (options->output && options->log_fd >= 0)
		return "give -o or --log-fd, not both";
	return NULL;
}

/* Metrics bring their own events, even where those are already counted. */
static int add_metrics(struct stat_options *options, struct event_error *err)
{
	struct print_options *print = &options->print;
	int ret = 0;

	for (size_t i = 0; !ret && i < options->metric_names.count; i++)
		ret = metric_list_select(&options->metrics, options->table,
					 options->metric_names.all[i], options->cpu_text, err);
	for (size_t i = 0; !ret && i < options->metrics.nr; i++) {
		const struct metric *metric = &options->metrics.metrics[i];

		*APPEND(print->metrics, print->nr_metrics) =
			(struct print_metric){ metric, options->events.nr };
		ret = event_list_extend(&options->events, &metric->events, err);
	}
	return ret;
}

static int add_implied_events(struct stat_options *options)
{
	struct event_error err;

	if (add_metrics(options, &err) ||
	    (!options->events.nr && event_list_add_defaults(&options->events, &err)) ||
	    event_list_add_detailed(&options->events, options->detail, &err))
		return pr_err("%s", err.text);
	return 0;
}

static int sort_by(struct print_options *print, enum sort_by by, size_t index)
{
	print->sort_by = by;
	print->sort_index = index;
	return 0;
}

static int find_sort_key(struct stat_options *options)
{
	struct print_options *print = &options->print;
	const char *key = options->sort;

	if (!key && !print->top)
		return 0;
	if (!key)
		return sort_by(print, print->nr_metrics && !print->metrics[0].first ?
				       SORT_METRIC : SORT_EVENT, 0);
	for (size_t i = 0; i < options->events.nr; i++)
		if (!strcmp(key, options->events.events[i].label))
			return sort_by(print, SORT_EVENT, i);
	for (size_t i = 0; i < print->nr_metrics; i++)
		if (!strcasecmp(key, print->metrics[i].metric->name))
			return sort_by(print, SORT_METRIC, i);
	if (!strcmp(key, "cgroup"))
		return sort_by(print, SORT_NAME, 0);
	return pr_err("cannot sort by '%s': give 'cgroup', a metric of -M, or an event being counted, such as '%s'",
		      key, options->events.events[0].label);
}

int stat_options_finish(struct stat_options *options)
{
	struct print_options *print = &options->print;
	const char *reason = conflict(options);

	if (reason) {
		pr_err("%s", reason);
		return EXIT_CONFLICT;
	}
	if (add_implied_events(options) || find_sort_key(options))
		return EXIT_USAGE;

	options->title = options->cpu_text ? xasprintf("CPU(s) %s", options->cpu_text) :
					     xstrdup("system wide");
	print->title = options->title;
	print->positional = options->nr_positions;
	print->cgroups = options->nr_positions || options->lists.count || options->trees.count;
	print->csv_summary = options->summary && !options->no_csv_summary;
	return 0;
}
