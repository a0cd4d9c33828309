// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdlib.h>

#include "cmd/record/filter.h"
#include "cmd/record/options.h"
#include "event/parse.h"
#include "profile/profile.h"
#include "sample/open.h"
#include "util/options.h"
#include "util/parse.h"

/* A prime, so as not to keep step with work that a timer starts. */
#define DEFAULT_FREQUENCY	997
/* As much as a user may lock for each CPU, by default, with 4 KiB pages. */
#define DEFAULT_PAGES		128
#define MAX_PAGES		(1 << 18)
#define DEFAULT_STREAMS		1000000
#define MAX_STREAMS		100000000

enum { OPT_TREE = OPTION_LONG, OPT_MAX_STREAMS };

static const struct option_def option_defs[] = {
	{ 'e', "event", "EVENT", "what to sample (default: cycles, or else cpu-clock)" },
	{ 'F', "freq", "HZ", "samples a second on each CPU (default: 997)" },
	{ 'c', "count", "PERIOD", "one sample every PERIOD events, instead" },
	{ 'b', "branch-any", NULL, "sample taken branches, and not call stacks" },
	{ 'j', "branch-filter", "FILTER", "sample only these branches, such as any_call,u" },
	{ OPT_TREE, "tree", "PATH", "keep only this cgroup and its descendants" },
	{ 'o', "output", "FILE", "the profile (default: " PROFILE_DEFAULT_FILE ")" },
	{ 'm', "mmap-pages", "N", "pages in each CPU's buffer (default: 128)" },
	{ OPT_MAX_STREAMS, "max-streams", "N", "distinct streams to keep (default: 1000000)" },
	{}
};

static int take_once(const char **value, const char *what)
{
	if (*value)
		return pr_err("a profile has one %s; record again for another", what);
	*value = optarg;
	return 0;
}

static int take_option(void *ctx, int option)
{
	struct record_options *options = ctx;

	switch (option) {
	case 'e':
		return take_once(&options->event, "event");
	case 'F':
		return option_number("--freq", optarg, 1, INT_MAX, &options->frequency);
	case 'c':
		return option_number("--count", optarg, 1, LLONG_MAX, &options->period);
	case 'b':
	case 'j':
		if (options->branch_filter)
			return pr_err("give only one -b or -j; a filter can be a list");
		return branch_filter_parse(option == 'j' ? optarg : "any", &options->branch_filter);
	case OPT_MAX_STREAMS:
		return option_number("--max-streams", optarg, 1, MAX_STREAMS, &options->max_streams);
	case OPT_TREE:
		return take_once(&options->tree, "tree");
	case 'o':
		options->output = optarg;
		return 0;
	case 'm':
		return option_number("--mmap-pages", optarg, 1, MAX_PAGES, &options->pages);
	}
	return 0;
}

static const struct syntax syntax = {
	.usage = "Usage: cgperf record [OPTION]... [-- COMMAND [ARGUMENT]...]\n"
		 "Sample every cgroup's call stacks or branches, until COMMAND ends or a signal comes.\n",
	.options = option_defs,
	.take = take_option,
	.runs_command = true,
};

int record_parse_options(struct record_options *options, int argc, char **argv)
{
	*options = (struct record_options){
		.output = PROFILE_DEFAULT_FILE,
		.pages = DEFAULT_PAGES,
		.max_streams = DEFAULT_STREAMS,
	};

	int ret = options_parse(&syntax, options, argc, argv);

	if (ret)
		return ret;
	if (options->frequency && options->period)
		return pr_err("give only one of --freq and --count");
	/* The kernel takes a power of two, and perf rounds up. */
	while (options->pages & (options->pages - 1))
		options->pages++;
	options->command = optind < argc ? argv + optind : NULL;
	return 0;
}

/* The kernel lowers its limit by itself when sampling takes too long. */
static u64 allowed_frequency(u64 wanted)
{
	char *text = read_line("/proc/sys/kernel/perf_event_max_sample_rate");
	u64 limit = 0;
	bool known = text && parse_u64(text, 10, &limit) && limit;

	free(text);
	if (!known || wanted <= limit)
		return wanted;
	pr_warn("sampling at %llu Hz, not %llu: kernel.perf_event_max_sample_rate allows no more",
		limit, wanted);
	return limit;
}

static void set_rate(struct perf_event_attr *attr, const struct record_options *options)
{
	/* As in perf, each pass through a tracepoint is a sample. */
	if (options->period || (!options->frequency && attr->type == PERF_TYPE_TRACEPOINT)) {
		attr->sample_period = options->period ?: 1;
	} else {
		attr->freq = 1;
		attr->sample_freq = allowed_frequency(options->frequency ?: DEFAULT_FREQUENCY);
	}
}

static int parse_one_event(struct event_list *list, const char *text)
{
	struct event_error error;

	if (event_list_parse(list, text, &error))
		return pr_err("%s", error.text);
	if (list->nr != 1)
		return pr_err("a profile has one event, and '%s' names %zu", text, list->nr);
	if (list->events->tool)
		return pr_err("%s is not the kernel's event, so it cannot be sampled", text);
	return 0;
}

/* A clock has no branch records. */
static const char *default_event(const struct record_options *options)
{
	return options->branch_filter || can_sample_cycles() ? "cycles" : "cpu-clock";
}

int record_choose_event(const struct record_options *options, struct sampler *sampler)
{
	struct event_list list = {};
	int err = parse_one_event(&list, options->event ?: default_event(options));

	if (!err) {
		sampler->label = text_safe(list.events->label);
		sampler->pages = options->pages;
		sampler->attr = event_attr(list.events);
		sampler->attr.branch_sample_type = options->branch_filter;
		set_rate(&sampler->attr, options);
	}
	event_list_free(&list);
	return err;
}
