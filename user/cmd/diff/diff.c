// SPDX-License-Identifier: GPL-2.0
/* cgperf diff */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/commands.h"
#include "cmd/diff/sides.h"
#include "profile/flame.h"
#include "util/file.h"
#include "util/options.h"
#include "util/parse.h"

/* These defaults are those of perf diff --stream. */
#define DEFAULT_TOP		5
#define DEFAULT_PERCENT		0.5
#define DEFAULT_FUNCTIONS	20

enum { OPT_CGROUP = OPTION_LONG, OPT_AGAINST, OPT_TOP, OPT_PERCENT, OPT_BY, OPT_SVG };

static const struct option_def option_defs[] = {
	{ OPT_CGROUP, "cgroup", "PATH", "the cgroup to compare (default: all that was recorded)" },
	{ OPT_AGAINST, "against", "PATH", "the cgroup on the new side, if it is another one" },
	{ OPT_TOP, "top", "N", "hot streams of each side; 0 for all (default: 5)" },
	{ OPT_PERCENT, "percent-limit", "P", "the least percent that is hot (default: 0.5)" },
	{ OPT_BY, "by", "KEY", "with 'function': each function's change, and not streams" },
	{ OPT_SVG, "svg", "FILE", "write a differential flame graph" },
	{}
};

struct diff_options {
	struct diff *diff;
	const char *svg;
	bool by_function;
	bool has_top;
	bool has_percent;
};

static int take_option(void *ctx, int option)
{
	struct diff_options *options = ctx;
	struct diff *diff = options->diff;

	switch (option) {
	case OPT_CGROUP:
		diff->old.typed = optarg;
		return 0;
	case OPT_AGAINST:
		diff->new.typed = optarg;
		return 0;
	case OPT_TOP:
		options->has_top = true;
		return option_number("--top", optarg, 0, INTERN_NONE, &diff->limits.top);
	case OPT_PERCENT:
		options->has_percent = true;
		return option_percent(optarg, &diff->limits.percent);
	case OPT_BY:
		options->by_function = true;
		return strcmp(optarg, "function") ? pr_err("--by takes function, not '%s'", optarg) : 0;
	case OPT_SVG:
		options->svg = optarg;
		return 0;
	}
	return 0;
}

static const struct syntax syntax = {
	.usage = "Usage: cgperf diff [OPTION]... OLD NEW\n"
		 "   or: cgperf diff --cgroup PATH --against PATH [OPTION]... PROFILE\n"
		 "Compare the hot streams or the functions of two profiles, or of two cgroups.\n",
	.options = option_defs,
	.take = take_option,
};

static int parse_options(struct diff_options *options, int argc, char **argv)
{
	struct diff *diff = options->diff;
	int ret = options_parse(&syntax, options, argc, argv);

	if (ret)
		return ret;
	if (diff->new.typed && !diff->old.typed)
		return pr_err("--against needs --cgroup");
	if (argc - optind != 2 && (argc - optind != 1 || !diff->new.typed))
		return pr_err("diff takes two profiles, or one with --cgroup and --against");
	diff->new.typed = diff->new.typed ?: diff->old.typed;
	diff->old.file = argv[optind];
	diff->new.file = argv[argc - 1];
	if (options->svg && (options->by_function || options->has_top || options->has_percent))
		return pr_err("a flame graph shows all streams, so --svg takes none of --by, --top and --percent-limit");
	if (options->svg && (same_file(options->svg, diff->old.file) ||
			     same_file(options->svg, diff->new.file)))
		return pr_err("--svg %s would overwrite a profile", options->svg);
	if (!options->has_top)
		diff->limits.top = options->by_function ? DEFAULT_FUNCTIONS : DEFAULT_TOP;
	if (!options->has_percent && !options->by_function)
		diff->limits.percent = DEFAULT_PERCENT;
	return 0;
}

static int open_views(struct diff *diff)
{
	bool one = !strcmp(diff->old.file, diff->new.file);

	diff->old.view = &diff->views[0];
	diff->new.view = &diff->views[!one];
	if (view_open(&diff->views[0], diff->old.file) ||
	    (!one && view_open(&diff->views[1], diff->new.file)))
		return -1;

	const struct profile *old = &diff->old.view->profile;
	const struct profile *new = &diff->new.view->profile;

	if (old->branches != new->branches)
		return pr_err("%s holds branches and %s holds call stacks, so they cannot be compared; record both with -b, or neither",
			      old->branches ? diff->old.file : diff->new.file,
			      old->branches ? diff->new.file : diff->old.file);
	/* These are not errors: one event or filter has several spellings. */
	if (strcmp(old->event, new->event))
		pr_warn("the profiles are of different events, %s and %s", old->event, new->event);
	if (strcmp(old->method, new->method))
		pr_warn("the profiles were recorded in different ways, %s and %s, so fewer streams may match",
			old->method, new->method);

	diff->old.cgroup = view_find(diff->old.view, diff->old.typed);
	diff->new.cgroup = diff->old.cgroup ? view_find(diff->new.view, diff->new.typed) : NULL;
	if (!diff->new.cgroup)
		return -1;
	views_pair(&diff->views[0], diff->old.cgroup, &diff->views[!one], diff->new.cgroup,
		   &diff->stacks);
	return 0;
}

static int rank_side(struct side *side, struct heat_limits limits)
{
	const struct profile_view *view = side->view;

	rank_streams(&side->ranking, view, side->cgroup, limits);
	side->own_stacks = xcalloc(view->stacks->chains.count, sizeof(*side->own_stacks));
	for (size_t i = side->cgroup->first; i < side->cgroup->end; i++)
		side->own_stacks[view->profile.streams[i].stack] = view->own_stacks[i];
	return side->ranking.total ? 0 : pr_err("%s has no samples", side->file);
}

static void print_side(const char *title, const struct side *side)
{
	char *file = text_safe(side->file);
	char *summary = profile_summary(&side->view->profile);

	printf("# %s: %llu samples in cgroup %s of %s\n#      %s\n", title, side->ranking.samples,
	       side->cgroup->path, file, summary);
	free(summary);
	free(file);
}

static int write_svg(FILE *file, const void *data)
{
	const struct diff *diff = data;
	char *title = xasprintf("from %s in %s to %s in %s", diff->old.cgroup->path, diff->old.file,
				diff->new.cgroup->path, diff->new.file);
	char *safe = text_safe(title);

	flame_draw_change(file, &diff->stacks, &diff->old.ranking, &diff->new.ranking, safe);
	free(safe);
	free(title);
	return 0;
}

static int show(const struct diff *diff, const struct diff_options *options)
{
	if (diff->old.view->profile.branches && (options->svg || options->by_function))
		return pr_err("%s needs call stacks, and %s holds branches",
			      options->svg ? "--svg" : "--by function", diff->old.file);
	if (options->svg)
		return file_write(options->svg, write_svg, diff);
	print_side("old", &diff->old);
	print_side("new", &diff->new);
	if (options->by_function)
		diff_functions(diff);
	else
		diff_streams(diff);
	return 0;
}

int cmd_diff(int argc, char **argv)
{
	struct diff diff = {};
	struct diff_options options = { .diff = &diff };
	int ret = parse_options(&options, argc, argv);

	if (ret)
		return EXIT_PARSED(ret);
	/* There is nothing to clean up, and "| head" is no error. */
	signal(SIGPIPE, SIG_DFL);

	int err = open_views(&diff) ?: rank_side(&diff.old, diff.limits) ?:
		  rank_side(&diff.new, diff.limits) ?: show(&diff, &options);

	ranking_free(&diff.old.ranking);
	ranking_free(&diff.new.ranking);
	free(diff.old.own_stacks);
	free(diff.new.own_stacks);
	view_close(&diff.views[0]);
	view_close(&diff.views[1]);
	stacks_free(&diff.stacks);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}
