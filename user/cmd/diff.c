// SPDX-License-Identifier: GPL-2.0
/* cgperf diff */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/commands.h"
#include "profile/view.h"
#include "util/options.h"
#include "util/parse.h"
#include "util/text.h"

/* As in perf diff --stream. */
#define DEFAULT_TOP	5
#define DEFAULT_PERCENT	0.5
#define COLUMN		35

enum { OPT_CGROUP = OPTION_LONG, OPT_AGAINST, OPT_TOP, OPT_PERCENT };

static const struct option_def option_defs[] = {
	{ OPT_CGROUP, "cgroup", "PATH", "the cgroup to compare (default: all that was recorded)" },
	{ OPT_AGAINST, "against", "PATH", "the cgroup on the new side, if it is another one" },
	{ OPT_TOP, "top", "N", "hot streams of each side; 0 for all (default: 5)" },
	{ OPT_PERCENT, "percent-limit", "P", "the least percent that is hot (default: 0.5)" },
	{}
};

struct side {
	const char *file;
	const char *typed;
	const struct view *view;
	const struct view_cgroup *cgroup;
	struct ranking ranking;
	u32 *own_stacks;	/* by shared stack, as this side's profile has it */
};

struct diff {
	struct side old;
	struct side new;
	struct heat_limits limits;
	struct stacks stacks;	/* shared by the sides */
	struct view views[2];
};

static int take_option(void *ctx, int option)
{
	struct diff *diff = ctx;

	switch (option) {
	case OPT_CGROUP:
		diff->old.typed = optarg;
		return 0;
	case OPT_AGAINST:
		diff->new.typed = optarg;
		return 0;
	case OPT_TOP:
		return option_number("--top", optarg, 0, INTERN_NONE, &diff->limits.top);
	case OPT_PERCENT:
		return option_percent(optarg, &diff->limits.percent);
	}
	return 0;
}

static const struct syntax syntax = {
	.usage = "Usage: cgperf diff [OPTION]... OLD NEW\n"
		 "   or: cgperf diff --cgroup PATH --against PATH [OPTION]... PROFILE\n"
		 "Compare the hot streams of two profiles, or of two cgroups.\n",
	.options = option_defs,
	.take = take_option,
};

static int parse_options(struct diff *diff, int argc, char **argv)
{
	int ret = options_parse(&syntax, diff, argc, argv);

	if (ret)
		return ret;
	if (diff->new.typed && !diff->old.typed)
		return pr_err("--against needs --cgroup");
	if (argc - optind != 2 && (argc - optind != 1 || !diff->new.typed))
		return pr_err("diff takes two profiles, or one with --cgroup and --against");
	diff->new.typed = diff->new.typed ?: diff->old.typed;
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
	views_pair(&diff->views[0], &diff->views[!one], &diff->stacks);
	return 0;
}

static int rank_side(struct side *side, struct heat_limits limits)
{
	const struct view *view = side->view;

	side->cgroup = view_find(view, side->typed);
	if (!side->cgroup)
		return -1;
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

static void print_cell(const char *text)
{
	size_t length = text_length(text);

	printf("%*s%s", length < COLUMN ? (int)(COLUMN - length) : 0, "", text);
}

/* Frees the cells. A side that lacks the stream has NULL, and stays blank. */
static void print_row(char *old, char *new)
{
	print_cell(old ?: "");
	if (new) {
		putchar('\t');
		print_cell(new);
	}
	putchar('\n');
	free(old);
	free(new);
}

static char *heat_cell(const struct side *side, u32 stack, double before)
{
	double percent = ranking_percent(&side->ranking, stack);
	double cycles = ranking_cycles(&side->ranking, stack);
	char timing[48] = "";

	if (!side->ranking.hits[stack])
		return NULL;
	if (cycles)
		snprintf(timing, sizeof(timing), "cycles: %.0f, ", cycles);
	if (!before)
		return xasprintf("%shits: %.2f%%", timing, percent);
	return xasprintf("%shits: %.2f%%, change: %+.2f%%", timing, percent, percent - before);
}

static char *rule_cell(const struct side *side, u32 stack)
{
	return side->ranking.hits[stack] ? xstrdup("---------------------------") : NULL;
}

static char *frame_cell(const struct side *side, u32 stack, size_t level)
{
	const struct stacks *stacks = side->view->stacks;

	if (!side->ranking.hits[stack])
		return NULL;
	/* Each side has its own line numbers. */
	if (side->view->profile.branches) {
		stacks = &side->view->profile.stacks;
		stack = side->own_stacks[stack];
	}
	return frame_label(stacks_frame(stacks, stacks_get(stacks, stack).frames[level]));
}

static void print_stream(const struct diff *diff, u32 stack)
{
	const struct side *old = &diff->old;
	const struct side *new = &diff->new;

	print_row(heat_cell(old, stack, 0),
		  heat_cell(new, stack, ranking_percent(&old->ranking, stack)));
	print_row(rule_cell(old, stack), rule_cell(new, stack));
	for (size_t level = stacks_get(&diff->stacks, stack).depth; level--;)
		print_row(frame_cell(old, stack, level), frame_cell(new, stack, level));
}

/* A stream is as hot as it is on its hotter side. */
static double heat(const struct diff *diff, u32 stack)
{
	double old = ranking_percent(&diff->old.ranking, stack);
	double new = ranking_percent(&diff->new.ranking, stack);

	return old > new ? old : new;
}

static int by_heat(const void *left, const void *right, void *diff)
{
	u32 a = *(const u32 *)left;
	u32 b = *(const u32 *)right;

	return COMPARE(heat(diff, b), heat(diff, a)) ?: COMPARE(a, b);
}

static void print_section(const struct diff *diff, const u32 *hot, size_t count, bool in_old,
			  bool in_new)
{
	size_t printed = 0;

	if (in_old && in_new)
		puts("\n[ Matched hot streams ]");
	else
		printf("\n[ Hot streams in %s perf data only ]\n", in_old ? "old" : "new");
	for (size_t i = 0; i < count && !ferror(stdout); i++) {
		/* One that is hot on both sides is listed twice. */
		if ((i && hot[i] == hot[i - 1]) || !diff->old.ranking.hits[hot[i]] == in_old ||
		    !diff->new.ranking.hits[hot[i]] == in_new)
			continue;
		printf("\nhot chain %s%zu:\n", in_old && in_new ? "pair " : "", ++printed);
		print_stream(diff, hot[i]);
	}
}

static void print_diff(struct diff *diff)
{
	const struct ranking *old = &diff->old.ranking;
	const struct ranking *new = &diff->new.ranking;
	size_t count = old->hot + new->hot;
	u32 *hot = xcalloc(count, sizeof(*hot));

	memcpy(hot, old->stacks, old->hot * sizeof(*hot));
	memcpy(hot + old->hot, new->stacks, new->hot * sizeof(*hot));
	qsort_r(hot, count, sizeof(*hot), by_heat, diff);

	print_side("old", &diff->old);
	print_side("new", &diff->new);
	print_section(diff, hot, count, true, true);
	print_section(diff, hot, count, true, false);
	print_section(diff, hot, count, false, true);
	free(hot);
}

int cmd_diff(int argc, char **argv)
{
	struct diff diff = { .limits = { DEFAULT_TOP, DEFAULT_PERCENT } };
	int ret = parse_options(&diff, argc, argv);

	if (ret)
		return EXIT_PARSED(ret);
	diff.old.file = argv[optind];
	diff.new.file = argv[argc - 1];
	/* There is nothing to clean up, and "| head" is no error. */
	signal(SIGPIPE, SIG_DFL);

	int err = open_views(&diff) ?: rank_side(&diff.old, diff.limits) ?:
		  rank_side(&diff.new, diff.limits);

	if (!err)
		print_diff(&diff);
	ranking_free(&diff.old.ranking);
	ranking_free(&diff.new.ranking);
	free(diff.old.own_stacks);
	free(diff.new.own_stacks);
	view_close(&diff.views[0]);
	view_close(&diff.views[1]);
	stacks_free(&diff.stacks);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}
