// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "util/options.h"

/* getopt_long() returns this for the long options in syntax.perf_names. */
#define OPTION_REFUSED	(OPTION_LONG - 1)

/* The tables that are made from a command's syntax. */
struct option_tables {
	struct option_def *defs;	/* the command's own, and --help */
	size_t nr_defs;
	struct option *longs;
	char *letters;
};

static void make_tables(struct option_tables *tables, const struct syntax *syntax)
{
	size_t nr_longs = 0;

	for (const struct option_def *def = syntax->options; def && def->help; def++)
		*APPEND(tables->defs, tables->nr_defs) = *def;
	*APPEND(tables->defs, tables->nr_defs) =
		(struct option_def){ 'h', "help", NULL, "show this help" };
	tables->letters = xcalloc(tables->nr_defs + 2, 2);

	char *end = stpcpy(tables->letters, syntax->runs_command ? "+:" : ":");

	for (const struct option_def *def = tables->defs; def < tables->defs + tables->nr_defs; def++) {
		if (!def->name)
			continue;
		*APPEND(tables->longs, nr_longs) =
			(struct option){ def->name, !!def->value, NULL, def->id };
		if (def->id < OPTION_LONG)
			end += sprintf(end, def->value ? "%c:" : "%c", def->id);
	}
	for (const char *const *name = syntax->perf_names; name && *name; name++)
		*APPEND(tables->longs, nr_longs) =
			(struct option){ *name, optional_argument, NULL, OPTION_REFUSED };
	*APPEND(tables->longs, nr_longs) = (struct option){};
}

static int spelled_length(const struct option_def *def)
{
	return def->name ? strlen(def->name) + (def->value ? 1 + strlen(def->value) : 0) : 0;
}

static void print_help(const char *usage, const struct option_def *defs, size_t count)
{
	int width = 0;

	for (size_t i = 0; i < count; i++)
		width = MAX(width, spelled_length(&defs[i]));
	puts(usage);
	for (const struct option_def *def = defs; def < defs + count; def++) {
		if (!def->name) {
			printf("%s%s:\n", def == defs ? "" : "\n", def->help);
			continue;
		}
		printf(def->id < OPTION_LONG ? "  -%c, " : "      ", def->id);
		printf("--%s%s%s%*s  %s\n", def->name, def->value ? " " : "", def->value ?: "",
		       width - spelled_length(def), "", def->help);
	}
}

static const char *long_name(const struct option_tables *tables, int id)
{
	const struct option *option = tables->longs;

	while (option->name && option->val != id)
		option++;
	return option->name;
}

static int refuse_perf_option(const char *command, const char *dashes, const char *name)
{
	return pr_err("perf's option %s%s is not supported; see 'man cgperf-%s'", dashes, name, command);
}

/* Says why getopt_long() returned '?'. It leaves optopt 0 for a long option that is unknown. */
static int refuse_unknown(const struct syntax *syntax, const struct option_tables *tables, char **argv)
{
	const char letter[] = { optopt, '\0' };

	if (long_name(tables, optopt))
		return pr_err("'%s' takes no value", argv[optind - 1]);
	if (optopt && strchr(syntax->perf_letters ?: "", optopt))
		return refuse_perf_option(argv[0], "-", letter);
	return pr_err("unknown or ambiguous option '%s%s'; see 'cgperf %s --help'", optopt ? "-" : "",
		      optopt ? letter : argv[optind - 1], argv[0]);
}

static int take_first(const struct syntax *syntax, const struct option_tables *tables, void *ctx,
		      int argc, char **argv)
{
	/* The dash keeps the words in their order, for the pass that follows. */
	char *in_order = xasprintf("%s%s", syntax->runs_command ? "" : "-", tables->letters);
	int ret = 0;

	optind = 0;
	for (int id; !ret && (id = getopt_long(argc, argv, in_order, tables->longs, NULL)) != -1;)
		ret = id == syntax->first ? syntax->take(ctx, id) : 0;
	free(in_order);
	return ret;
}

static int take_rest(const struct syntax *syntax, const struct option_tables *tables, void *ctx,
		     int argc, char **argv)
{
	int ret = 0, index = 0, id;

	optind = 0;
	while (!ret && (id = getopt_long(argc, argv, tables->letters, tables->longs, &index)) != -1) {
		if (id == 'h')
			ret = 1;
		else if (id == '?')
			ret = refuse_unknown(syntax, tables, argv);
		else if (id == ':')
			ret = pr_err("'%s' needs a value; see 'cgperf %s --help'", argv[optind - 1],
				     argv[0]);
		else if (id == OPTION_REFUSED)
			ret = refuse_perf_option(argv[0], "--", tables->longs[index].name);
		else if (optarg && !*optarg && !syntax->allows_empty)
			ret = pr_err("the value of --%s is empty", long_name(tables, id));
		else if (id != syntax->first)
			ret = syntax->take(ctx, id);
	}
	return ret;
}

int options_parse(const struct syntax *syntax, void *ctx, int argc, char **argv)
{
	struct option_tables tables = {};

	make_tables(&tables, syntax);

	int ret = take_first(syntax, &tables, ctx, argc, argv) ?:
		  take_rest(syntax, &tables, ctx, argc, argv);

	if (ret > 0)
		print_help(syntax->usage, tables.defs, tables.nr_defs);
	free(tables.letters);
	free(tables.longs);
	free(tables.defs);
	return ret;
}
