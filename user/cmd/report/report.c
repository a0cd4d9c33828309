// SPDX-License-Identifier: GPL-2.0
/* cgperf report */
#include <signal.h>
#include <stdlib.h>

#include "cmd/commands.h"
#include "cmd/report/print.h"
#include "util/file.h"
#include "util/options.h"
#include "util/parse.h"

#define DEFAULT_TOP	10

enum { OPT_CGROUP = OPTION_LONG, OPT_TOP, OPT_PERCENT, OPT_FOLDED, OPT_JSON, OPT_SVG };

static const struct option_def option_defs[] = {
	{ 'i', "input", "FILE", "the profile (default: " PROFILE_DEFAULT_FILE ")" },
	{ OPT_CGROUP, "cgroup", "PATH", "show this cgroup alone" },
	{ OPT_TOP, "top", "N", "at most N streams; 0 for all (default: 10)" },
	{ OPT_PERCENT, "percent-limit", "P", "only streams with at least P percent of the hits" },
	{ OPT_FOLDED, "folded", NULL, "print 'main;f;g HITS' lines, by default for all streams" },
	{ OPT_JSON, "json", NULL, "print JSON" },
	{ OPT_SVG, "svg", "FILE", "write a flame graph" },
	{}
};

struct report_options {
	const char *input;
	const char *cgroup;
	const char *svg;
	int format;	/* the option that chose it; 0 for text */
	struct heat_limits limits;
	bool has_top;
};

static int set_format(struct report_options *options, int format)
{
	if (options->format && options->format != format)
		return pr_err("give only one of --folded, --json and --svg");
	options->format = format;
	return 0;
}

static int take_option(void *ctx, int option)
{
	struct report_options *options = ctx;

	switch (option) {
	case 'i':
		options->input = optarg;
		return 0;
	case OPT_CGROUP:
		options->cgroup = optarg;
		return 0;
	case OPT_TOP:
		options->has_top = true;
		return option_number("--top", optarg, 0, INTERN_NONE, &options->limits.top);
	case OPT_PERCENT:
		return option_percent(optarg, &options->limits.percent);
	case OPT_SVG:
		options->svg = optarg;
		return set_format(options, option);
	case OPT_FOLDED:
	case OPT_JSON:
		return set_format(options, option);
	}
	return 0;
}

static const struct syntax syntax = {
	.usage = "Usage: cgperf report [OPTION]...\n"
		 "Show each cgroup's hottest call stacks or branch streams, its descendants' included.\n",
	.options = option_defs,
	.take = take_option,
};

static int parse_options(struct report_options *options, int argc, char **argv)
{
	int ret = options_parse(&syntax, options, argc, argv);

	if (ret)
		return ret;
	if (optind < argc)
		return pr_err("report takes no argument '%s'; name a profile with -i", argv[optind]);
	if (options->svg && (options->limits.top || options->limits.percent))
		return pr_err("a flame graph shows all streams, so --svg takes neither --top nor --percent-limit");
	if (options->svg && same_file(options->svg, options->input))
		return pr_err("--svg %s would overwrite the profile", options->svg);
	if (!options->has_top && options->format != OPT_FOLDED)
		options->limits.top = DEFAULT_TOP;
	return 0;
}

static int write_svg(FILE *file, const void *report)
{
	report_svg(file, report);
	return 0;
}

/* Folded lines have no room for this. */
static void warn_of_gaps(const struct profile *profile)
{
	if (profile->lost || profile->throttled || profile->unnamed || profile->merged) {
		char *summary = profile_summary(profile);

		pr_warn("%s", summary);
		free(summary);
	}
}

static int show(const struct view *view, const struct report_options *options)
{
	struct report report = { view, view_find(view, options->cgroup), NULL, options->limits };

	if (!report.cgroup)
		return -1;
	if (view->profile.branches && options->svg)
		return pr_err("a flame graph needs call stacks, and %s holds branches", view->file);
	report.end = options->cgroup ? report.cgroup + 1 : report.cgroup->next;

	switch (options->format) {
	case OPT_SVG:
		return file_write(options->svg, write_svg, &report);
	case OPT_JSON:
		report_json(stdout, &report);
		break;
	case OPT_FOLDED:
		warn_of_gaps(&view->profile);
		report_folded(stdout, &report);
		break;
	default:
		report_text(stdout, &report);
	}
	return 0;
}

int cmd_report(int argc, char **argv)
{
	struct report_options options = { .input = PROFILE_DEFAULT_FILE };
	struct view view;
	int ret = parse_options(&options, argc, argv);

	if (ret)
		return EXIT_PARSED(ret);
	/* There is nothing to clean up, and "| head" is no error. */
	signal(SIGPIPE, SIG_DFL);

	int err = view_open(&view, options.input) ?: show(&view, &options);

	view_close(&view);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}
