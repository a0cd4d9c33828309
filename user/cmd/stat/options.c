// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>

#include "cmd/commands.h"
#include "cmd/stat/options.h"
#include "event/parse.h"
#include "util/csv.h"

const char stat_usage[] =
"Usage: cgperf stat [OPTION]... [-- COMMAND...]\n"
"\n"
"Count events by cgroup while COMMAND runs, or until interrupted.\n"
"\n"
"What to count:\n"
"  -e, --event LIST            events and {groups}; see 'cgperf list'\n"
"  -d, --detailed              add cache events; up to three times\n"
"  -M, --metrics LIST          metrics, or groups of them\n"
"      --metric-file FILE      add events and metrics: perf's JSON, or a folder\n"
"\n"
"Where:\n"
"  -a, --all-cpus              on every CPU\n"
"  -C, --cpu LIST              on these CPUs, such as 0,2-3\n"
"  -G, --cgroup LIST           one cgroup for each event before it\n"
"      --for-each-cgroup LIST  every event in each; names or patterns\n"
"      --tree PATH             every event in PATH and all below it, now and later\n"
"\n"
"Rows:\n"
"      --self                  leave out a cgroup's descendants, in a tree\n"
"      --depth N               print N levels of a tree\n"
"      --per-thread            one for each thread\n"
"  -A, --no-aggr, --no-merge   one for each CPU\n"
"      --per-core, --per-cluster, --per-die, --per-socket, --per-node\n"
"      --sort KEY              by an event, a metric or 'cgroup'\n"
"      --top N                 only the first N cgroups or threads\n"
"      --names                 add the names of containers, pods and units\n"
"      --metric-only           metrics without counts\n"
"      --no-scale, --scale     raw counts, or scaled for the time they ran\n"
"\n"
"When:\n"
"  -I, --interval-print MS     print every MS milliseconds\n"
"      --interval-count N      stop after N intervals\n"
"      --summary               print totals after the intervals\n"
"      --no-csv-summary        do not begin their CSV rows with 'summary'\n"
"      --timeout MS            stop after MS milliseconds\n"
"  -r, --repeat N              print the mean of N runs; 0 repeats for ever\n"
"\n"
"Output, which goes to stderr:\n"
"  -x, --field-separator SEP   CSV\n"
"  -j, --json-output           JSON, one object a line\n"
"  -o, --output FILE           to FILE\n"
"      --append                add to FILE\n"
"      --log-fd N              to descriptor N\n"
"  -B, --big-num, --no-big-num group digits as the locale does, or not\n"
"      --audit                 check the rows against the counters\n"
"      --bpf-counters          accepted, and changes nothing\n"
"  -h, --help                  show this\n";

#define MAX_MS	(1ULL << 40)

enum {
	OPT_APPEND = UCHAR_MAX + 1,
	OPT_AUDIT,
	OPT_BPF_COUNTERS,
	OPT_DEPTH,
	OPT_FOR_EACH_CGROUP,
	OPT_INTERVAL_COUNT,
	OPT_LOG_FD,
	OPT_METRIC_FILE,
	OPT_METRIC_ONLY,
	OPT_NAMES,
	OPT_NO_BIG_NUM,
	OPT_NO_CSV_SUMMARY,
	OPT_NO_SCALE,
	OPT_SCALE,
	OPT_SELF,
	OPT_SORT,
	OPT_SUMMARY,
	OPT_TIMEOUT,
	OPT_TOP,
	OPT_TREE,
	OPT_LACKING,
	OPT_SPLIT,	/* plus an enum split */
};

#define FLAG(name, id)		{ name, no_argument, NULL, id }
#define VALUE(name, id)		{ name, required_argument, NULL, id }
#define LACKING(name)		{ name, optional_argument, NULL, OPT_LACKING }

static const struct option long_options[] = {
	FLAG("all-cpus", 'a'),
	FLAG("append", OPT_APPEND),
	FLAG("audit", OPT_AUDIT),
	FLAG("big-num", 'B'),
	FLAG("bpf-counters", OPT_BPF_COUNTERS),
	VALUE("cgroup", 'G'),
	VALUE("cpu", 'C'),
	VALUE("depth", OPT_DEPTH),
	FLAG("detailed", 'd'),
	VALUE("event", 'e'),
	VALUE("field-separator", 'x'),
	VALUE("for-each-cgroup", OPT_FOR_EACH_CGROUP),
	FLAG("help", 'h'),
	VALUE("interval-count", OPT_INTERVAL_COUNT),
	VALUE("interval-print", 'I'),
	FLAG("json-output", 'j'),
	VALUE("log-fd", OPT_LOG_FD),
	VALUE("metric-file", OPT_METRIC_FILE),
	FLAG("metric-only", OPT_METRIC_ONLY),
	VALUE("metrics", 'M'),
	FLAG("names", OPT_NAMES),
	FLAG("no-aggr", 'A'),
	FLAG("no-big-num", OPT_NO_BIG_NUM),
	FLAG("no-csv-summary", OPT_NO_CSV_SUMMARY),
	FLAG("no-merge", 'A'),
	FLAG("no-scale", OPT_NO_SCALE),
	VALUE("output", 'o'),
	FLAG("per-cluster", OPT_SPLIT + SPLIT_CLUSTER),
	FLAG("per-core", OPT_SPLIT + SPLIT_CORE),
	FLAG("per-die", OPT_SPLIT + SPLIT_DIE),
	FLAG("per-node", OPT_SPLIT + SPLIT_NODE),
	FLAG("per-socket", OPT_SPLIT + SPLIT_SOCKET),
	FLAG("per-thread", OPT_SPLIT + SPLIT_THREAD),
	VALUE("repeat", 'r'),
	FLAG("scale", OPT_SCALE),
	FLAG("self", OPT_SELF),
	VALUE("sort", OPT_SORT),
	FLAG("summary", OPT_SUMMARY),
	VALUE("timeout", OPT_TIMEOUT),
	VALUE("top", OPT_TOP),
	VALUE("tree", OPT_TREE),

	/* The rest of perf's, to be refused by name. */
	LACKING("all-kernel"), LACKING("all-user"), LACKING("bpf-attr-map"), LACKING("bpf-prog"),
	LACKING("control"), LACKING("cputype"), LACKING("delay"), LACKING("filter"),
	LACKING("group"), LACKING("hybrid-merge"), LACKING("interval-clear"), LACKING("iostat"),
	LACKING("metric-no-group"), LACKING("metric-no-merge"), LACKING("metric-no-threshold"),
	LACKING("no-inherit"), LACKING("null"), LACKING("per-cache"),
	LACKING("percore-show-thread"), LACKING("pfm-events"), LACKING("pid"), LACKING("post"),
	LACKING("pre"), LACKING("quiet"), LACKING("record-tpebs"), LACKING("smi-cost"),
	LACKING("sync"), LACKING("table"), LACKING("td-level"), LACKING("tid"), LACKING("topdown"),
	LACKING("transaction"), LACKING("verbose"),
	{}
};

static const char short_options[] = "+:aABC:de:G:hI:jM:o:r:x:";
static const char lacking_letters[] = "bDginpStTv";

static int refuse(const char *dashes, const char *name)
{
	return pr_err("perf's option %s%s is not supported; see 'man cgperf-stat'", dashes, name);
}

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
		return EXIT_CONFLICT;
	}
	options->split = split;
	return 0;
}

static int set_format(struct stat_options *options, enum format format)
{
	if (options->print.format != FORMAT_TEXT && options->print.format != format) {
		pr_err("give -x or -j, not both");
		return EXIT_CONFLICT;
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

/* Returns 0, -1 for a bad argument, or an exit status. */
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
	case OPT_METRIC_FILE:
		return 0;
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
		return set_split(options, SPLIT_CPU);
	case 'j':
		return set_format(options, FORMAT_JSON);
	default:
		return set_split(options, id - OPT_SPLIT);
	}
}

static bool take_flag(struct stat_options *options, int id)
{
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
	case 'h':
		options->help = true;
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
		return false;
	}
	return true;
}

static int bad_option(int id, const char *word)
{
	bool is_letter = strncmp(word, "--", 2);
	const char letter[] = { optopt, '\0' };

	if (id == ':')
		return pr_err("'%s' needs a value; see 'cgperf stat --help'", word);
	if (is_letter && strchr(lacking_letters, optopt))
		return refuse("-", letter);
	if (!is_letter && optopt)
		return pr_err("'%s' takes no value", word);
	return pr_err("unknown or ambiguous option '%s%s'; see 'cgperf stat --help'",
		      is_letter ? "-" : "", is_letter ? letter : word);
}

/* The files come first, wherever they stand, since they give events their codes. */
static int load_metric_files(struct stat_options *options, int argc, char **argv)
{
	struct event_error err;

	options->table = metric_table_new();
	optind = 0;
	for (int id; (id = getopt_long(argc, argv, short_options, long_options, NULL)) >= 0;)
		if (id == OPT_METRIC_FILE && metric_table_load(options->table, optarg, &err))
			return pr_err("%s", err.text);
	return 0;
}

int stat_options_parse(struct stat_options *options, int argc, char **argv)
{
	*options = (struct stat_options){ .repeat = 1, .log_fd = -1, .print.depth = DEPTH_ALL };
	if (load_metric_files(options, argc, argv))
		return EXIT_USAGE;
	optind = 0;
	while (!options->help) {
		const char *word = argv[optind ?: 1];
		int index = 0, ret = 0;
		int id = getopt_long(argc, argv, short_options, long_options, &index);

		if (id < 0)
			break;
		if (id == '?' || id == ':')
			ret = bad_option(id, word);
		else if (id == OPT_LACKING)
			ret = refuse("--", long_options[index].name);
		else if (!take_flag(options, id))
			ret = take_value(options, id, optarg);
		if (ret)
			return ret < 0 ? EXIT_USAGE : ret;
	}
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
