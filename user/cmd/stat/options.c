// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "cmd/commands.h"
#include "cmd/stat/options.h"
#include "event/parse.h"
#include "util/csv.h"
#include "util/options.h"

#define MAX_MS	(1ULL << 40)

enum {
	OPT_APPEND = OPTION_LONG, OPT_AUDIT, OPT_BPF_COUNTERS, OPT_DEPTH, OPT_FOR_EACH_CGROUP,
	OPT_INTERVAL_COUNT, OPT_LOG_FD, OPT_METRIC_FILE, OPT_METRIC_ONLY, OPT_NAMES, OPT_NO_BIG_NUM,
	OPT_NO_CSV_SUMMARY, OPT_NO_MERGE, OPT_NO_SCALE, OPT_SCALE, OPT_SELF, OPT_SORT, OPT_SUMMARY,
	OPT_TIMEOUT, OPT_TOP, OPT_TREE, OPT_MAX_OVERHEAD,
	OPT_SPLIT,	/* plus an enum split */
};

static const struct option_def option_defs[] = {
	OPTION_HEADING("What to count"),
	{ 'e', "event", "LIST", "events and {groups}; see 'cgperf list'" },
	{ 'd', "detailed", NULL, "add cache events; up to three times" },
	{ 'M', "metrics", "LIST", "metrics, or groups of them" },
	{ OPT_METRIC_FILE, "metric-file", "FILE", "add events and metrics: perf's JSON, or a folder" },
	{ OPT_MAX_OVERHEAD, "max-overhead", "PERCENT", "of a CPU, for reads that trap (default: 100)" },

	OPTION_HEADING("Where"),
	{ 'a', "all-cpus", NULL, "on every CPU" },
	{ 'C', "cpu", "LIST", "on these CPUs, such as 0,2-3" },
	{ 'G', "cgroup", "LIST", "one cgroup for each event before it" },
	{ OPT_FOR_EACH_CGROUP, "for-each-cgroup", "LIST", "every event in each; names or patterns" },
	{ OPT_TREE, "tree", "PATH", "every event in PATH and all below it, now and later" },

	OPTION_HEADING("Rows"),
	{ OPT_SELF, "self", NULL, "leave out a cgroup's descendants, in a tree" },
	{ OPT_DEPTH, "depth", "N", "print N levels of a tree" },
	{ OPT_SPLIT + SPLIT_THREAD, "per-thread", NULL, "one for each thread" },
	{ 'A', "no-aggr", NULL, "one for each CPU" },
	{ OPT_NO_MERGE, "no-merge", NULL, "the same as -A" },
	{ OPT_SPLIT + SPLIT_CORE, "per-core", NULL, "one for each core" },
	{ OPT_SPLIT + SPLIT_CLUSTER, "per-cluster", NULL, "one for each cluster" },
	{ OPT_SPLIT + SPLIT_DIE, "per-die", NULL, "one for each die" },
	{ OPT_SPLIT + SPLIT_SOCKET, "per-socket", NULL, "one for each socket" },
	{ OPT_SPLIT + SPLIT_NODE, "per-node", NULL, "one for each NUMA node" },
	{ OPT_SORT, "sort", "KEY", "by an event, a metric or 'cgroup'" },
	{ OPT_TOP, "top", "N", "only the first N cgroups or threads" },
	{ OPT_NAMES, "names", NULL, "add the names of containers, pods and units" },
	{ OPT_METRIC_ONLY, "metric-only", NULL, "metrics without counts" },
	{ OPT_SCALE, "scale", NULL, "scale counts for the time they ran (the default)" },
	{ OPT_NO_SCALE, "no-scale", NULL, "raw counts" },

	OPTION_HEADING("When"),
	{ 'I', "interval-print", "MS", "print every MS milliseconds" },
	{ OPT_INTERVAL_COUNT, "interval-count", "N", "stop after N intervals" },
	{ OPT_SUMMARY, "summary", NULL, "print totals after the intervals" },
	{ OPT_NO_CSV_SUMMARY, "no-csv-summary", NULL, "do not begin their CSV rows with 'summary'" },
	{ OPT_TIMEOUT, "timeout", "MS", "stop after MS milliseconds" },
	{ 'r', "repeat", "N", "print the mean of N runs; 0 repeats for ever" },

	OPTION_HEADING("Output, which goes to stderr"),
	{ 'x', "field-separator", "SEP", "CSV" },
	{ 'j', "json-output", NULL, "JSON, one object a line" },
	{ 'o', "output", "FILE", "to FILE" },
	{ OPT_APPEND, "append", NULL, "add to FILE" },
	{ OPT_LOG_FD, "log-fd", "N", "to descriptor N" },
	{ 'B', "big-num", NULL, "group digits as the locale does (the default)" },
	{ OPT_NO_BIG_NUM, "no-big-num", NULL, "do not group digits" },
	{ OPT_AUDIT, "audit", NULL, "check the rows against the counters" },
	{ OPT_BPF_COUNTERS, "bpf-counters", NULL, "accepted, and changes nothing" },
	{}
};

static const char *const unsupported_names[] = {
	"all-kernel", "all-user", "bpf-attr-map", "bpf-prog", "control", "cputype", "delay",
	"filter", "group", "hybrid-merge", "interval-clear", "iostat", "metric-no-group",
	"metric-no-merge", "metric-no-threshold", "no-inherit", "null", "per-cache",
	"percore-show-thread", "pfm-events", "pid", "post", "pre", "quiet", "record-tpebs",
	"smi-cost", "sync", "table", "td-level", "tid", "topdown", "transaction", "verbose", NULL
};

static int add_word(struct words *words, const char *word)
{
	*APPEND(words->all, words->count) = word;
	return 0;
}

static int add_events(struct stat_options *options, const char *text)
{
	struct event_error err;

	return event_list_parse(&options->events, text, &err) ? pr_err("%s", err.text) : 0;
}

/* Names go to the events by position, except that a lone first name covers them all. */
static int add_positions(struct stat_options *options, const char *list)
{
	size_t nr_events = options->events.nr;

	if (!nr_events)
		return pr_err("-G must follow its events, as in '-e cycles -G %s'", list);
	if (options->positions_open)
		return pr_err("a second -G is ambiguous unless the first has a name for each of its events");

	bool covers_all = !options->nr_positions && !strchr(list, ',');

	for (const char *name = list, *end = ""; name; name = *end ? end + 1 : NULL) {
		if (options->nr_positions == nr_events)
			return pr_err("-G has more cgroups than events; to count every event in each, use --for-each-cgroup");
		end = strchrnul(name, ',');
		*APPEND(options->positions, options->nr_positions) = xstrndup(name, end - name);
	}
	options->positions_open = options->nr_positions < nr_events;
	while (covers_all && options->nr_positions < nr_events)
		*APPEND(options->positions, options->nr_positions) = xstrdup(list);
	return 0;
}

static int set_split(struct stat_options *options, enum split split)
{
	if (options->split != SPLIT_NONE && options->split != split) {
		pr_err("give only one of -A and the --per-* options");
		return -EINVAL;
	}
	options->split = split;
	return 0;
}

static int set_format(struct stat_options *options, enum format format)
{
	if (options->print.format != FORMAT_TEXT && options->print.format != format) {
		pr_err("give -x or -j, not both");
		return -EINVAL;
	}
	options->print.format = format;
	return 0;
}

static int set_separator(struct stat_options *options, const char *text)
{
	return csv_take_separator(text, &options->print.separator) ?: set_format(options, FORMAT_CSV);
}

static int set_log_fd(struct stat_options *options, const char *text)
{
	u64 fd = 0;

	if (option_number("--log-fd", text, 0, INT_MAX, &fd))
		return -1;
	options->log_fd = fd;
	return 0;
}

static int load_metric_file(struct stat_options *options, const char *path)
{
	struct event_error err;

	return metric_table_load(options->table, path, &err) ? pr_err("%s", err.text) : 0;
}

static int take_value(struct stat_options *options, int id, const char *text)
{
	switch (id) {
	case 'C':
		free(options->cpus.cpus);
		options->cpu_text = text;
		return option_cpu_list("-C", text, &options->cpus);
	case 'e':
		return add_events(options, text);
	case 'G':
		return add_positions(options, text);
	case 'I':
		return option_number("-I", text, 1, MAX_MS, &options->interval_ms);
	case 'M':
		return add_word(&options->metric_names, text);
	case 'o':
		options->output = text;
		return 0;
	case 'r':
		return option_number("-r", text, 0, INT_MAX, &options->repeat);
	case 'x':
		return set_separator(options, text);
	case OPT_DEPTH:
		return option_number("--depth", text, 0, INT_MAX, &options->print.depth);
	case OPT_FOR_EACH_CGROUP:
		return add_word(&options->lists, text);
	case OPT_INTERVAL_COUNT:
		return option_number("--interval-count", text, 1, INT_MAX,
				     &options->interval_count);
	case OPT_LOG_FD:
		return set_log_fd(options, text);
	case OPT_MAX_OVERHEAD:
		return option_share("--max-overhead", text, &options->max_overhead);
	case OPT_METRIC_FILE:
		return load_metric_file(options, text);
	case OPT_SORT:
		options->sort = text;
		return 0;
	case OPT_TIMEOUT:
		return option_number("--timeout", text, 10, MAX_MS, &options->timeout_ms);
	case OPT_TOP:
		return option_number("--top", text, 1, INT_MAX, &options->print.top);
	case OPT_TREE:
		return add_word(&options->trees, text);
	case 'A':
	case OPT_NO_MERGE:
		return set_split(options, SPLIT_CPU);
	case 'j':
		return set_format(options, FORMAT_JSON);
	default:
		return set_split(options, id - OPT_SPLIT);
	}
}

/* Returns -EINVAL for options that conflict. */
static int take_option(void *ctx, int id)
{
	struct stat_options *options = ctx;

	switch (id) {
	case 'a':
		options->all_cpus = true;
		break;
	case 'B':
	case OPT_NO_BIG_NUM:
		options->no_big_num = id == OPT_NO_BIG_NUM;
		break;
	case 'd':
		options->detail++;
		break;
	case OPT_APPEND:
		options->append = true;
		break;
	case OPT_AUDIT:
		options->audit = true;
		break;
	case OPT_BPF_COUNTERS:
		break;
	case OPT_METRIC_ONLY:
		options->print.metric_only = true;
		break;
	case OPT_NAMES:
		options->print.names = true;
		break;
	case OPT_NO_CSV_SUMMARY:
		options->no_csv_summary = true;
		break;
	case OPT_NO_SCALE:
	case OPT_SCALE:
		options->print.no_scale = id == OPT_NO_SCALE;
		break;
	case OPT_SELF:
		options->print.scope = SCOPE_OWN;
		break;
	case OPT_SUMMARY:
		options->summary = true;
		break;
	default:
		return take_value(options, id, optarg);
	}
	return 0;
}

static const struct syntax syntax = {
	.usage = "Usage: cgperf stat [OPTION]... [-- COMMAND...]\n"
		 "Count events by cgroup while COMMAND runs, or until interrupted.\n",
	.options = option_defs,
	.take = take_option,
	/* The files give events their codes. */
	.first = OPT_METRIC_FILE,
	.runs_command = true,
	/* As in perf, -G and --for-each-cgroup give an empty name a meaning. */
	.allows_empty = true,
	.perf_names = unsupported_names,
	.perf_letters = "bDginpStTv",
};

int stat_options_parse(struct stat_options *options, int argc, char **argv)
{
	*options = (struct stat_options){ .repeat = 1, .log_fd = -1, .print.depth = DEPTH_ALL };
	options->table = metric_table_new();

	int ret = options_parse(&syntax, options, argc, argv);

	if (ret < 0)
		return ret == -EINVAL ? EXIT_CONFLICT : EXIT_USAGE;
	options->help = ret;
	options->command = optind < argc ? argv + optind : NULL;
	return 0;
}

void stat_options_free(struct stat_options *options)
{
	for (size_t i = 0; i < options->nr_positions; i++)
		free(options->positions[i]);
	event_list_free(&options->events);
	metric_list_free(&options->metrics);
	free(options->metric_names.all);
	metric_table_free(options->table);
	free(options->cpus.cpus);
	free(options->positions);
	free(options->lists.all);
	free(options->trees.all);
	free(options->title);
	free(options->print.tops);
	free(options->print.metrics);
}
