// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>

#include "cmd/top/options.h"

const char top_usage[] =
	"Usage: cgperf top [OPTION]...\n"
	"Show a live tree of cgroups; or plain snapshots, if the output is no terminal.\n"
	"\n"
	"      --tree PATH          this cgroup and its descendants (default: /)\n"
	"  -e, --event EVENTS       show these events, in place of the usual columns\n"
	"  -M, --metrics NAMES      show these metrics, likewise\n"
	"      --metric-file FILE   add the metrics of a file in perf's JSON\n"
	"  -I, --interval-print MS  the time between updates (default: 1000)\n"
	"      --interval-count N   quit after N updates\n"
	"      --sort HEADING       the column to sort by (default: CPU%)\n"
	"      --self               own counts, without those of descendants\n"
	"      --flat               a list of paths, in place of the tree\n"
	"  -h, --help               show this help\n";

enum { OPT_TREE = 256, OPT_METRIC_FILE, OPT_COUNT, OPT_SORT, OPT_SELF, OPT_FLAT };

static const struct option long_options[] = {
	{ "tree",		required_argument,	NULL, OPT_TREE },
	{ "event",		required_argument,	NULL, 'e' },
	{ "metrics",		required_argument,	NULL, 'M' },
	{ "metric-file",	required_argument,	NULL, OPT_METRIC_FILE },
	{ "interval-print",	required_argument,	NULL, 'I' },
	{ "interval-count",	required_argument,	NULL, OPT_COUNT },
	{ "sort",		required_argument,	NULL, OPT_SORT },
	{ "self",		no_argument,		NULL, OPT_SELF },
	{ "flat",		no_argument,		NULL, OPT_FLAT },
	{ "help",		no_argument,		NULL, 'h' },
	{}
};

/* -M may come before the file that it needs. */
struct pending {
	struct metric_table *table;
	const char **names;
	size_t nr_names;
	u64 interval_ms;
};

static int take_option(struct top *top, struct top_options *options, struct pending *pending,
		       int option)
{
	struct event_error err;

	switch (option) {
	case OPT_TREE:
		return watch_set_tree(&top->watch, optarg);
	case 'e':
		return watch_add_events(&top->watch, optarg);
	case 'M':
		*APPEND(pending->names, pending->nr_names) = optarg;
		return 0;
	case OPT_METRIC_FILE:
		return metric_table_load(pending->table, optarg, &err) ? pr_err("%s", err.text) : 0;
	case 'I':
		return option_number("-I", optarg, 10, INT_MAX, &pending->interval_ms);
	case OPT_COUNT:
		return option_number("--interval-count", optarg, 1, INT_MAX, &top->nr_intervals);
	case OPT_SORT:
		options->sort = optarg;
		return 0;
	case OPT_SELF:
		top->arrangement.scope = SCOPE_OWN;
		return 0;
	case OPT_FLAT:
		top->arrangement.flat = true;
		return 0;
	case 'h':
		options->help = true;
		return 0;
	default:
		return -1;
	}
}

static int add_metrics(struct event_list *events, struct metric_list *metrics,
		       const struct pending *pending)
{
	struct event_error err;
	int ret = 0;

	for (size_t i = 0; !ret && i < pending->nr_names; i++)
		ret = metric_list_select(metrics, pending->table, pending->names[i], NULL, &err);
	for (size_t i = 0; !ret && i < metrics->nr; i++)
		ret = event_list_extend(events, &metrics->metrics[i].events, &err);
	return ret ? pr_err("%s", err.text) : 0;
}

int top_parse_options(struct top *top, struct top_options *options, int argc, char **argv)
{
	struct pending pending = { .table = metric_table_new(), .interval_ms = 1000 };
	struct event_list *events = &top->watch.events;
	int ret = watch_add_events(&top->watch, TOP_CLOCK);

	for (int c; !ret && (c = getopt_long(argc, argv, "e:M:I:h", long_options, NULL)) != -1;)
		ret = take_option(top, options, &pending, c);
	if (!ret && optind < argc)
		ret = pr_err("top takes only options, but got '%s'; for a cgroup, give --tree",
			     argv[optind]);

	top->period = pending.interval_ms * NSEC_PER_MSEC;
	options->nr_named = events->nr - 1;
	ret = ret ?: add_metrics(events, &options->metrics, &pending);
	if (!ret && events->nr == 1)
		ret = watch_add_events(&top->watch, TOP_DEFAULT_EVENTS);
	free(pending.names);
	metric_table_free(pending.table);
	return ret;
}
