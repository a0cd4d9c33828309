/* SPDX-License-Identifier: GPL-2.0 */
/* The command line of stat. */
#ifndef CGPERF_STAT_OPTIONS_H
#define CGPERF_STAT_OPTIONS_H

#include "cmd/stat/print/print.h"

/* As in perf, the status is -EINVAL for options that conflict, and -1 for any other failure. */
#define EXIT_CONFLICT	234
#define EXIT_FAILED	255

/* Arguments of an option that may be repeated. */
struct words {
	const char **all;
	size_t count;
};

struct stat_options {
	char **command;			/* NULL if there is none */

	struct event_list events;
	int detail;
	struct words metric_names;
	struct metric_table *table;
	struct metric_list metrics;
	u32 max_overhead;		/* as for run_limit_overhead() */

	const char *cpu_text;
	struct cpu_list cpus;
	enum split split;
	char **positions;		/* -G: the cgroup of each event, perhaps empty */
	size_t nr_positions;
	struct words lists, trees;

	u64 interval_ms, interval_count, timeout_ms;
	u64 repeat;			/* 0 is for ever */

	const char *output;
	int log_fd;			/* or -1 */
	const char *sort;
	char *title;
	struct print_options print;

	bool help;			/* it has been printed, and nothing is to be counted */
	bool all_cpus, summary, no_csv_summary, audit, append, no_big_num;
	bool positions_open;		/* the last -G left some events without a cgroup */
};

/* Both return 0, or an exit status after a message. Call stat_options_free() in any case. */
int stat_options_parse(struct stat_options *options, int argc, char **argv);
/* Checks the options against each other, and adds the events that they imply. */
int stat_options_finish(struct stat_options *options);
void stat_options_free(struct stat_options *options);

#endif
