// SPDX-License-Identifier: GPL-2.0
/* cgperf list: the events and metrics of this machine. */
#include <fnmatch.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/commands.h"
#include "event/names.h"
#include "event/parse.h"
#include "event/sysfs.h"
#include "metric/select.h"
#include "util/options.h"
#include "util/util.h"

enum { OPT_METRIC_FILE = OPTION_LONG, OPT_DETAILS, OPT_NO_DESC, OPT_RAW_DUMP };

static const struct option_def option_defs[] = {
	{ OPT_METRIC_FILE, "metric-file", "FILE", "add events and metrics: perf's JSON, or a folder" },
	{ OPT_DETAILS, "details", NULL, "show the code of each event" },
	{ OPT_NO_DESC, "no-desc", NULL, "leave out the descriptions" },
	{ OPT_RAW_DUMP, "raw-dump", NULL, "print only names, one on a line" },
	{}
};

enum { KIND_METRIC = EVENT_KINDS, KIND_METRIC_GROUP, KINDS };

/* The words are those of perf list. */
static const struct {
	const char *word, *long_word, *title;
} kinds[KINDS] = {
	[EVENT_KIND_HARDWARE]	= { "hw", "hardware", "Hardware event" },
	[EVENT_KIND_SOFTWARE]	= { "sw", "software", "Software event" },
	[EVENT_KIND_TOOL]	= { "tool", "tool", "Tool event" },
	[EVENT_KIND_CACHE]	= { "cache", "hwcache", "Hardware cache event" },
	[EVENT_KIND_PMU]	= { "pmu", "pmu", "Kernel PMU event" },
	[EVENT_KIND_VENDOR]	= { "pfm", "vendor", "Vendor event" },
	[EVENT_KIND_TRACEPOINT]	= { "tracepoint", "tracepoints", "Tracepoint event" },
	[KIND_METRIC]		= { "metric", "metrics", "Metric" },
	[KIND_METRIC_GROUP]	= { "metricgroup", "metricgroups", "Metric group" },
};

struct listing {
	struct metric_table *table;
	u32 kinds;		/* a bit for each; none means all */
	char **patterns;
	size_t nr_patterns;
	bool details, terse, raw;
	int kind;		/* the one that is being shown */
	size_t shown;
};

static bool matches(const struct listing *listing, const char *name)
{
	for (size_t i = 0; name && i < listing->nr_patterns; i++)
		if (strcasestr(name, listing->patterns[i]) ||
		    !fnmatch(listing->patterns[i], name, FNM_CASEFOLD))
			return true;
	return !listing->nr_patterns;
}

static void print_detail(const char *label, const char *text)
{
	char *safe = text_safe(text ?: "");

	if (*safe)
		printf("       %s%s\n", label, safe);
	free(safe);
}

static void print_entry(struct listing *listing, const char *name, const char *alias)
{
	bool both = alias && !listing->raw;
	char *names = xasprintf("%s%s%s", name, both ? " OR " : "", both ? alias : "");
	char *safe = text_safe(names);

	if (listing->raw)
		puts(safe);
	else
		printf("  %-50s [%s]\n", safe, kinds[listing->kind].title);
	listing->shown++;
	free(safe);
	free(names);
}

/* The generic names are always there, and libpfm4 goes by the CPU's model alone. */
static bool is_offered(enum event_kind kind, const char *name)
{
	if (kind == EVENT_KIND_VENDOR)
		return pmu_count_cores();
	if (kind != EVENT_KIND_HARDWARE && kind != EVENT_KIND_CACHE && kind != EVENT_KIND_PMU)
		return true;

	struct event_list list = {};
	struct event_error err;
	/* An alias that leaves a term to the user does not parse as it is. */
	bool offered = event_list_parse(&list, name, &err) || event_supported(list.events);

	event_list_free(&list);
	return offered;
}

static void print_code(const char *name)
{
	struct event_list list = {};
	struct event_error err;

	if (event_list_parse(&list, name, &err))
		print_detail("Not on this machine: ", err.text);
	for (size_t i = 0; i < list.nr; i++) {
		const struct event *event = &list.events[i];

		if (!event->tool)
			printf("       type=%u config=%#llx config1=%#llx config2=%#llx\n",
			       event->type, event->config, event->config1, event->config2);
	}
	event_list_free(&list);
}

static void show_event(void *ctx, const struct event_name *name)
{
	struct listing *listing = ctx;

	if (!(matches(listing, name->name) || matches(listing, name->alias)) ||
	    !is_offered(listing->kind, name->name))
		return;
	print_entry(listing, name->name, name->alias);
	if (!listing->terse)
		print_detail("", name->description);
	if (listing->details && !listing->raw)
		print_code(name->name);
}

static void print_obstacle(const struct metric_table *table, const struct metric_def *def)
{
	struct metric_list list = {};
	struct event_error err;
	int ret = metric_list_add(&list, table, def, NULL, &err);

	for (size_t i = 0; !ret && i < list.metrics->events.nr; i++) {
		const struct event *event = &list.metrics->events.events[i];

		if (!event_supported(event))
			ret = event_fail(&err, -1, "it lacks %s", event->label);
	}
	if (ret)
		print_detail("Not on this machine: ", err.text);
	metric_list_free(&list);
}

static void show_metrics(struct listing *listing)
{
	const struct metric_def *def;

	for (size_t i = 0; (def = metric_table_get(listing->table, i)); i++) {
		if (!matches(listing, def->name) && !matches(listing, def->groups))
			continue;
		print_entry(listing, def->name, NULL);
		if (listing->terse)
			continue;
		print_detail("", def->description);
		print_detail("= ", def->expr);
		print_detail("Groups: ", def->groups);
		print_obstacle(listing->table, def);
	}
}

static int compare_names(const void *a, const void *b)
{
	return strcasecmp(*(char *const *)a, *(char *const *)b);
}

static void show_metric_groups(struct listing *listing)
{
	const struct metric_def *def;
	char **names = NULL;
	size_t count = 0;

	for (size_t i = 0; (def = metric_table_get(listing->table, i)); i++) {
		char *groups = xstrdup(def->groups), *rest = groups;

		for (const char *name; (name = metric_next_name(&rest, METRIC_GROUP_SEPARATORS));)
			if (*name && matches(listing, name))
				*APPEND(names, count) = xstrdup(name);
		free(groups);
	}
	if (count)
		qsort(names, count, sizeof(*names), compare_names);
	for (size_t i = 0; i < count; i++)
		if (!i || strcasecmp(names[i], names[i - 1]))
			print_entry(listing, names[i], NULL);
	while (count)
		free(names[--count]);
	free(names);
}

static void take_word(struct listing *listing, char *word)
{
	for (int kind = 0; kind < KINDS; kind++) {
		if (!strcmp(word, kinds[kind].word) || !strcmp(word, kinds[kind].long_word)) {
			listing->kinds |= 1U << kind;
			return;
		}
	}
	*APPEND(listing->patterns, listing->nr_patterns) = word;
}

static int take_option(void *ctx, int option)
{
	struct listing *listing = ctx;
	struct event_error err;

	if (option == OPT_METRIC_FILE)
		return metric_table_load(listing->table, optarg, &err) ? pr_err("%s", err.text) : 0;
	listing->details |= option == OPT_DETAILS;
	listing->terse |= option != OPT_DETAILS;
	listing->raw |= option == OPT_RAW_DUMP;
	return 0;
}

static const struct syntax syntax = {
	.usage = "Usage: cgperf list [OPTION]... [KIND | PATTERN]...\n"
		 "Show the events that this machine can count, and the metrics.\n"
		 "A KIND is hw, sw, tool, cache, pmu, pfm, tracepoint, metric or metricgroup.\n",
	.options = option_defs,
	.take = take_option,
};

static int show_all(struct listing *listing)
{
	for (int kind = 0; kind < KINDS; kind++) {
		if (listing->kinds && !(listing->kinds & 1U << kind))
			continue;
		listing->kind = kind;
		if (kind == KIND_METRIC)
			show_metrics(listing);
		else if (kind == KIND_METRIC_GROUP)
			show_metric_groups(listing);
		else
			event_visit_names(kind, show_event, listing);
	}
	/* main() says why, while errno still tells. */
	if (fflush(stdout))
		return EXIT_FAILURE;
	if ((listing->kinds & 1U << EVENT_KIND_TRACEPOINT || (!listing->kinds && !listing->raw)) &&
	    tracepoint_obstacle())
		pr_warn("%s", tracepoint_obstacle());
	if (listing->shown)
		return EXIT_SUCCESS;
	pr_err("this machine has no such event or metric");
	return EXIT_FAILURE;
}

int cmd_list(int argc, char **argv)
{
	struct listing listing = { .table = metric_table_new() };

	/* Nothing is lost if a pager quits early. */
	signal(SIGPIPE, SIG_DFL);

	int ret = options_parse(&syntax, &listing, argc, argv);

	while (!ret && optind < argc)
		take_word(&listing, argv[optind++]);

	int status = ret ? EXIT_PARSED(ret) : show_all(&listing);

	free(listing.patterns);
	metric_table_free(listing.table);
	return status;
}
