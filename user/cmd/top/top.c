// SPDX-License-Identifier: GPL-2.0
/* cgperf top: a live tree of cgroups, or plain snapshots of it. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/param.h>

#include "cmd/commands.h"
#include "cmd/top/live.h"
#include "cmd/top/options.h"

/* The last interval is acknowledged only now, so that keys could rearrange it meanwhile. */
static int read_next(struct run *run)
{
	if ((run->nr_nodes && run_ack(run)) || run_read(run))
		return -1;
	run_warn(run);
	return 0;
}

/* Ends an interval, and rebuilds the lines. Returns -1 after a message. */
static int top_read(struct top *top)
{
	u64 start = monotonic_ns();

	if (read_next(top->watch.run) || (top->threads && read_next(top->threads)))
		return -1;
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
	if (watch_start(&top->watch, SPLIT_NONE))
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
	struct top_options options = {};
	struct top top = {};
	int status = EXIT_SUCCESS;

	if (top_parse_options(&top, &options, argc, argv))
		status = EXIT_USAGE;
	else if (options.help)
		fputs(top_usage, stdout);
	else
		status = run_top(&top, &options);
	free(top.lines.all);
	columns_free(&top.columns);
	run_free(top.threads);
	watch_free(&top.watch);
	metric_list_free(&options.metrics);
	return status;
}
