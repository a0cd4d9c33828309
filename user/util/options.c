// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "util/options.h"

static int spelled_length(const struct option_def *def)
{
	return strlen(def->name) + (def->value ? 1 + strlen(def->value) : 0);
}

static void print_help(const char *usage, const struct option_def *defs, size_t count)
{
	int width = 0;

	for (size_t i = 0; i < count; i++)
		width = MAX(width, spelled_length(&defs[i]));
	puts(usage);
	for (const struct option_def *def = defs; def < defs + count; def++) {
		printf(def->id < OPTION_LONG ? "  -%c, " : "      ", def->id);
		printf("--%s%s%s%*s  %s\n", def->name, def->value ? " " : "", def->value ?: "",
		       width - spelled_length(def), "", def->help);
	}
}

/* That is what a script's unset variable gives, and as a cgroup it would be the root. */
static int refuse_empty(const struct option_def *def, int id)
{
	while (def->id != id)
		def++;
	return pr_err("the value of --%s is empty", def->name);
}

static int take_first(const struct syntax *syntax, void *ctx, int argc, char **argv,
		      const char *letters, const struct option *longs)
{
	/* The dash keeps the words in their order, for the pass that follows. */
	char *in_order = xasprintf("%s%s", syntax->runs_command ? "" : "-", letters);
	int ret = 0;

	opterr = 0;
	for (int id; !ret && (id = getopt_long(argc, argv, in_order, longs, NULL)) != -1;)
		ret = id == syntax->first ? syntax->take(ctx, id) : 0;
	opterr = 1;
	optind = 0;
	free(in_order);
	return ret;
}

int options_parse(const struct syntax *syntax, void *ctx, int argc, char **argv)
{
	struct option_def *defs = NULL;
	size_t count = 0;
	int ret = 0;

	for (const struct option_def *def = syntax->options; def && def->name; def++)
		*APPEND(defs, count) = *def;
	*APPEND(defs, count) = (struct option_def){ 'h', "help", NULL, "show this help" };

	struct option *longs = xcalloc(count + 1, sizeof(*longs));
	char *letters = xcalloc(count + 1, 2);
	char *end = stpcpy(letters, syntax->runs_command ? "+" : "");

	for (size_t i = 0; i < count; i++) {
		longs[i] = (struct option){ defs[i].name, !!defs[i].value, NULL, defs[i].id };
		if (defs[i].id < OPTION_LONG)
			end += sprintf(end, defs[i].value ? "%c:" : "%c", defs[i].id);
	}
	if (syntax->first)
		ret = take_first(syntax, ctx, argc, argv, letters, longs);
	for (int id; ret >= 0 && (id = getopt_long(argc, argv, letters, longs, NULL)) != -1;) {
		if (id == 'h')
			ret = 1;
		else if (id != '?' && optarg && !*optarg)
			ret = refuse_empty(defs, id);
		else if (id == '?' || (id != syntax->first && syntax->take(ctx, id)))
			ret = -1;
	}
	if (ret > 0)
		print_help(syntax->usage, defs, count);
	free(letters);
	free(longs);
	free(defs);
	return ret;
}
