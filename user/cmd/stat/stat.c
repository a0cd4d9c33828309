// SPDX-License-Identifier: GPL-2.0
/* cgperf stat: when to read, and when to stop. */
#include <fcntl.h>
#include <langinfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/stat/targets.h"
#include "run/estimate.h"
#include "util/workload.h"

/* How often a run that only a signal would end looks whether its cgroups are still there. */
#define LOOK_NS		NSEC_PER_SEC

struct stat_run {
	struct stat_options options;
	struct targets targets;
	struct workload workload;
	struct output out;
	struct run *run;
	struct printer *printer;
	bool timed_out;
};

/* NULL if the user's locale writes numbers as C does, which is the fast way. */
static locale_t number_locale(void)
{
	locale_t locale = newlocale(LC_NUMERIC_MASK, "", NULL);

	if (locale && !*nl_langinfo_l(THOUSEP, locale)) {
		freelocale(locale);
		return NULL;
	}
	return locale;
}

/* Before anything is opened, or the netlink socket could take its number and the rows. */
static int take_descriptor(struct output *out, const struct stat_options *options)
{
	if (options->output && strcmp(options->output, "-"))
		return 0;
	if (options->log_fd >= 0) {
		out->fd = options->log_fd;
		out->name = "the descriptor of --log-fd";
	}

	int flags = fcntl(out->fd, F_GETFL);

	if (flags >= 0 && (flags & O_ACCMODE) != O_RDONLY)
		return 0;
	/* A standard error that is closed can take no message either. */
	return options->log_fd < 0 ? -1 : pr_err("--log-fd %d is not open for writing", out->fd);
}

static int open_output(struct output *out, const struct stat_options *options)
{
	enum format format = options->print.format;
	time_t now = time(NULL);

	if (format == FORMAT_TEXT && !options->no_big_num)
		out->locale = number_locale();
	if (output_open(out, options->output, options->append))
		return -1;
	if (!out->opened || format == FORMAT_JSON)
		return 0;
	output_printf(out, "# started on %s\n", ctime(&now));
	return output_flush(out);
}

static void keep_stderr_parsable(const struct stat_options *options)
{
	bool shared = options->output ? !strcmp(options->output, "-") :
					options->log_fd < 0 || options->log_fd == STDERR_FILENO;

	if (shared && options->print.format != FORMAT_TEXT)
		message_set_style(options->print.format == FORMAT_CSV ? MESSAGE_COMMENT :
									 MESSAGE_JSON);
}

/* Outside a tree no row can say so. */
static void warn_of_removals(const struct run *run)
{
	for (size_t i = 0; i < run->nr_targets; i++) {
		const struct node *root = run->targets[i]->root;

		if (root->gone && !root->retired && !run->targets[i]->tree)
			pr_warn("cgroup '%s' was removed; those were its last counts", root->path);
	}
}

static int finish_print(struct stat_run *stat)
{
	if (stat->options.audit)
		print_audit(stat->printer);
	if (output_flush(&stat->out))
		return -1;
	run_warn(stat->run);
	print_warnings(stat->printer);
	warn_of_removals(stat->run);
	return 0;
}

static int show_totals(struct stat_run *stat, enum span span)
{
	print_totals(stat->printer, span);
	return finish_print(stat);
}

/* Until the command ends, the time is up, a signal comes, or no cgroup is left. */
static void wait_for_end(struct stat_run *stat)
{
	u64 timeout = stat->options.timeout_ms * NSEC_PER_MSEC;

	if (timeout)
		stat->timed_out = workload_wait(&stat->workload, monotonic_ns() + timeout) ==
				  WAKEUP_DEADLINE;
	else if (stat->options.command || stat->targets.system)
		workload_wait(&stat->workload, NO_DEADLINE);
	else
		while (workload_wait(&stat->workload, monotonic_ns() + LOOK_NS) == WAKEUP_DEADLINE &&
		       targets_remain(&stat->targets))
			;
}

static int count_once(struct stat_run *stat)
{
	if (workload_exec(&stat->workload))
		return -1;
	wait_for_end(stat);
	return run_read(stat->run);
}

static int count_intervals(struct stat_run *stat)
{
	const struct stat_options *options = &stat->options;
	u64 period = options->interval_ms * NSEC_PER_MSEC, start = monotonic_ns();

	if (workload_exec(&stat->workload))
		return -1;
	for (u64 printed = 1;; printed++) {
		u64 deadline = interval_end(start, period);
		bool ended = workload_wait(&stat->workload, deadline) != WAKEUP_DEADLINE;

		if (run_read(stat->run))
			return -1;
		run_estimate(stat->run);
		print_interval(stat->printer);
		if (finish_print(stat))
			return -1;
		if (ended || (!options->command && run_targets_gone(stat->run)))
			break;
		if (printed == options->interval_count) {
			if (options->command)
				wait_for_end(stat);
			if (options->command && options->summary && run_read(stat->run))
				return -1;
			break;
		}
		if (run_ack(stat->run))
			return -1;
	}
	return options->summary ? show_totals(stat, SPAN_TOTAL) : 0;
}

/* One session serves every repeat. What happens between them is left out. */
static int count_repeats(struct stat_run *stat)
{
	u64 repeat = stat->options.repeat;

	for (u64 done = 0; (!repeat || done < repeat) && !stat->workload.signal; done++) {
		if ((done && workload_fork(&stat->workload)) || run_read(stat->run))
			return -1;
		run_mark(stat->run);
		if (count_once(stat))
			return -1;
		workload_terminate(&stat->workload);
		if (repeat)
			printer_add_repeat(stat->printer);
		else if (show_totals(stat, SPAN_INTERVAL) || run_ack(stat->run))
			return -1;
	}
	return repeat ? show_totals(stat, SPAN_TOTAL) : 0;
}

/* Outside a tree a target has the label that was typed, which need not be its path. */
static void find_names(struct stat_run *stat)
{
	const struct targets *targets = &stat->targets;

	/* The namer lasts until the exit, which frees thousands of names at no cost. */
	run_use_names(stat->run, namer_new(true));
	for (size_t i = 0; !stat->options.trees.count && i < targets->nr_found; i++)
		run_set_real_path(stat->run, targets->found[i].id, targets->found[i].path);
}

static int count(struct stat_run *stat)
{
	struct stat_options *options = &stat->options;

	keep_stderr_parsable(options);
	if (take_descriptor(&stat->out, options))
		return -1;
	stat->run = run_new(&options->events, &options->cpus, options->split);
	run_limit_overhead(stat->run, options->max_overhead);
	run_expect_reads(stat->run, options->interval_ms * NSEC_PER_MSEC);
	if (targets_add(&stat->targets, options, stat->run))
		return -1;
	if (options->print.names || stat->run->nr_pods)
		find_names(stat);
	stat->printer = printer_new(&options->print, stat->run, &stat->out);

	/* A run that is refused leaves an earlier output file alone. */
	if (!stat->printer || run_attach(stat->run) || open_output(&stat->out, options))
		return -1;
	workload_init(&stat->workload, options->command);
	if (workload_fork(&stat->workload) || run_start(stat->run))
		return -1;

	if (options->interval_ms)
		return count_intervals(stat);
	if (options->repeat != 1)
		return count_repeats(stat);
	return count_once(stat) ?: show_totals(stat, SPAN_TOTAL);
}

static int run_stat(struct stat_run *stat)
{
	int ret = count(stat);

	printer_free(stat->printer);
	run_free(stat->run);
	targets_free(&stat->targets);
	ret |= output_close(&stat->out);
	output_free(&stat->out);
	workload_terminate(&stat->workload);
	if (ret)
		return EXIT_FAILED;
	return stat->timed_out ? 0 : workload_exit_status(&stat->workload);
}

int cmd_stat(int argc, char **argv)
{
	struct stat_run stat = {
		.out = { .fd = STDERR_FILENO, .name = "standard error" },
		.workload.channel = -1,
	};
	int status = stat_options_parse(&stat.options, argc, argv);

	if (!status && !stat.options.help)
		status = stat_options_finish(&stat.options) ?: run_stat(&stat);
	stat_options_free(&stat.options);
	return status;
}
