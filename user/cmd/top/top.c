// SPDX-License-Identifier: GPL-2.0
/* cgperf top: a live tree of cgroups, or plain snapshots of it. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/param.h>

#include "cmd/commands.h"
#include "cmd/top/top.h"
#include "run/estimate.h"
#include "run/stalls.h"
#include "util/options.h"

enum {
	OPT_TREE = OPTION_LONG, OPT_DEPTH, OPT_METRIC_FILE, OPT_COUNT, OPT_SORT, OPT_SELF, OPT_FLAT,
	OPT_HIDE_IDLE, OPT_MAX_OVERHEAD,
};

static const struct option_def option_defs[] = {
	{ OPT_TREE, "tree", "PATH", "this cgroup and its descendants (default: /)" },
	{ OPT_DEPTH, "depth", "N", "show only N levels below the tree's root" },
	{ 'C', "cpu", "LIST", "count only on these CPUs, such as 0,2-3" },
	{ 'e', "event", "EVENTS", "show these events, in place of the usual columns" },
	{ 'M', "metrics", "NAMES", "show these metrics, likewise" },
	{ OPT_METRIC_FILE, "metric-file", "FILE", "add events and metrics: perf's JSON, or a folder" },
	{ 'I', "interval-print", "MS", "the time between updates (default: 1000)" },
	{ OPT_COUNT, "interval-count", "N", "quit after N updates" },
	{ OPT_SORT, "sort", "HEADING", "the column to sort by (default: CPU%)" },
	{ OPT_SELF, "self", NULL, "own counts, without those of descendants" },
	{ OPT_FLAT, "flat", NULL, "a list of paths, in place of the tree" },
	{ OPT_HIDE_IDLE, "hide-idle", NULL, "leave out cgroups that neither ran nor waited" },
	{ OPT_MAX_OVERHEAD, "max-overhead", "PERCENT", "of a CPU, for reads that trap (default: 1)" },
	{}
};

/* What cannot go into struct top until all is parsed, or until the machine says what it counts. */
struct top_options {
	struct top *top;
	struct metric_table *table;
	const char **names;		/* of -M, which may come before the file that it needs */
	size_t nr_names;
	struct metric_list metrics;
	size_t nr_named;		/* events of -e */
	u64 interval_ms;
	const char *sort;
};

static int take_option(void *ctx, int option)
{
	struct top_options *options = ctx;
	struct top *top = options->top;
	struct event_error err;

	switch (option) {
	case OPT_TREE:
		return watch_set_tree(&top->watch, optarg);
	case OPT_DEPTH:
		return option_number("--depth", optarg, 0, INT_MAX, &top->arrangement.depth);
	case 'C':
		free(top->watch.cpus.cpus);
		return option_cpu_list("-C", optarg, &top->watch.cpus);
	case OPT_HIDE_IDLE:
		top->arrangement.idle = IDLE_HIDDEN;
		return 0;
	case OPT_MAX_OVERHEAD:
		return option_share("--max-overhead", optarg, &top->watch.max_overhead);
	case 'e':
		return watch_add_events(&top->watch, optarg);
	case 'M':
		*APPEND(options->names, options->nr_names) = optarg;
		return 0;
	case OPT_METRIC_FILE:
		return metric_table_load(options->table, optarg, &err) ? pr_err("%s", err.text) : 0;
	case 'I':
		return option_number("-I", optarg, 10, INT_MAX, &options->interval_ms);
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
	}
	return 0;
}

static const struct syntax syntax = {
	.usage = "Usage: cgperf top [OPTION]...\n"
		 "Show a live tree of cgroups; or plain snapshots, if the output is no terminal.\n",
	.options = option_defs,
	.take = take_option,
	.first = OPT_METRIC_FILE,
};

static int add_metrics(struct event_list *events, struct top_options *options)
{
	struct metric_list *metrics = &options->metrics;
	struct event_error err;
	int ret = 0;

	for (size_t i = 0; !ret && i < options->nr_names; i++)
		ret = metric_list_select(metrics, options->table, options->names[i], NULL, &err);
	for (size_t i = 0; !ret && i < metrics->nr; i++)
		ret = event_list_extend(events, &metrics->metrics[i].events, &err);
	return ret ? pr_err("%s", err.text) : 0;
}

static int parse_options(struct top *top, struct top_options *options, int argc, char **argv)
{
	struct event_list *events = &top->watch.events;
	int ret = watch_add_events(&top->watch, TOP_CLOCK) ?:
		  options_parse(&syntax, options, argc, argv);

	if (ret)
		return ret;
	if (optind < argc)
		return pr_err("top takes only options, but got '%s'; for a cgroup, give --tree",
			      argv[optind]);
	top->period = options->interval_ms * NSEC_PER_MSEC;
	top->watch.interval_ns = top->period;
	options->nr_named = events->nr - 1;
	if (add_metrics(events, options))
		return -1;
	if (events->nr > 1)
		return 0;
	return watch_add_defaults(&top->watch, TOP_DEFAULT_EVENTS) ?:
	       watch_add_waits(&top->watch, WAITS_IF_KEPT);
}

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

/* The last interval is acknowledged only now, so that keys could rearrange it meanwhile. */
static int read_next(struct run *run)
{
	if (!run)
		return 0;
	if ((run->nr_nodes && run_ack(run)) || run_read(run))
		return -1;
	run_estimate(run);
	run_warn(run);
	return 0;
}

/* They are among the usual columns, which are those that have waits. */
static bool shows_stalls(const struct top *top)
{
	return top->watch.waits != WAITS_NONE;
}

/* Ends an interval, and rebuilds the lines. Returns -1 after a message. */
static int top_read(struct top *top)
{
	u64 start = monotonic_ns();

	if (read_next(top->watch.run) || read_next(top->threads))
		return -1;
	if (shows_stalls(top))
		stalls_read(&top->watch, STALL_PRESSURES);
	top_rebuild(top);
	top->intervals++;

	/* However large the tree, half of the time is left for the keys. */
	u64 end = monotonic_ns();

	top->next_read = MAX(start + top->period, end + (end - start));
	return 0;
}

static bool is_done(const struct top *top)
{
	return top->nr_intervals && top->intervals >= top->nr_intervals;
}

static int show_live(struct top *top)
{
	int keyboard = isatty(STDIN_FILENO) ? STDIN_FILENO : -1;

	if (top->arrangement.idle == IDLE_SHOWN)
		top->arrangement.idle = IDLE_GIVE_WAY;
	top->next_read = monotonic_ns() + MIN(top->period, TOP_FIRST_NS);
	top_rebuild(top);
	do {
		if (monotonic_ns() >= top->next_read) {
			if (is_done(top))
				break;
			if (top_read(top))
				return -1;
		}
		screen_draw(top);
	} while (watch_wait(keyboard, top->next_read) && keys_take(top));
	return 0;
}

static void print_snapshot(const struct top *top)
{
	const struct columns *columns = &top->columns;
	char cell[CELL_SIZE], *summary = top_summary(top);

	printf("%s# %s\n", top->intervals > 1 ? "\n" : "", summary);
	free(summary);
	for (size_t i = 0; i < columns->count; i++)
		printf("%*s ", columns->all[i].width, columns->all[i].title);
	printf(" %s\n", lines_heading(&top->lines));

	for (size_t row = 0; row < top->lines.count; row++) {
		struct source source = line_source(&top->lines, &top->lines.all[row]);
		char *name = line_name(&top->lines, &top->lines.all[row]);

		for (size_t i = 0; i < columns->count; i++) {
			column_format(columns, i, &source, cell);
			printf("%*s ", columns->all[i].width, cell);
		}
		printf(" %s\n", name);
		free(name);
	}
}

static int show_plain(struct top *top)
{
	/* Nothing is lost if the reader has seen enough. */
	signal(SIGPIPE, SIG_DFL);
	top->next_read = monotonic_ns() + top->period;
	while (!is_done(top) && !run_targets_gone(top->watch.run) &&
	       watch_wait(-1, top->next_read)) {
		if (top_read(top))
			return -1;
		print_snapshot(top);
		if (fflush(stdout))
			return -1;
	}
	return 0;
}

static int find_sort(struct top *top, const char *title)
{
	size_t *sort = &top->arrangement.sort;

	for (*sort = 0; *sort < top->columns.count; ++*sort)
		if (!strcasecmp(title, top->columns.all[*sort].title))
			return 0;
	if (!strcasecmp(title, "cgroup"))
		return 0;
	return pr_err("cannot sort by '%s': give a column's heading, such as '%s' or 'cgroup'",
		      title, top->columns.all[top->columns.count - 1].title);
}

static int run_top(struct top *top, const struct top_options *options)
{
	watch_catch_signals();
	if (watch_start(&top->watch, SPLIT_NONE) ||
	    (shows_stalls(top) && stalls_start(&top->watch, STALL_PRESSURES)))
		return EXIT_FAILURE;

	bool live = terminal_open();
	int status = EXIT_USAGE;

	watch_warn_unsupported(&top->watch, 1 + options->nr_named);
	columns_choose(&top->columns, top->watch.run, options->nr_named, &options->metrics);
	if (!options->sort || !find_sort(top, options->sort))
		status = (live ? show_live(top) : show_plain(top)) ? EXIT_FAILURE : EXIT_SUCCESS;
	terminal_close();
	return status;
}

int cmd_top(int argc, char **argv)
{
	struct top top = {
		.watch = { .with_names = true, .max_overhead = WATCH_MAX_OVERHEAD },
		.arrangement.depth = ~0ULL,
	};
	struct top_options options = { .top = &top, .table = metric_table_new(), .interval_ms = 1000 };
	int ret = parse_options(&top, &options, argc, argv);
	int status = ret ? EXIT_PARSED(ret) : run_top(&top, &options);

	free(top.lines.all);
	columns_free(&top.columns);
	run_free(top.threads);
	watch_free(&top.watch);
	metric_list_free(&options.metrics);
	metric_table_free(options.table);
	free(options.names);
	return status;
}
