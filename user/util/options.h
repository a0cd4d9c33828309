/* SPDX-License-Identifier: GPL-2.0 */
/* One table of a command's options feeds both its parser and its help. */
#ifndef CGPERF_UTIL_OPTIONS_H
#define CGPERF_UTIL_OPTIONS_H

#include <getopt.h>

#include "util/util.h"

/* The id of an option without a letter is this, or more. */
#define OPTION_LONG	256

struct option_def {
	int id;			/* its letter, if it has one */
	const char *name;
	const char *value;	/* what the help calls its value; NULL if it takes none */
	const char *help;
};

/* This entry begins a section of the help. */
#define OPTION_HEADING(text)	{ .help = text }

/**
 * struct syntax - the command line of one command; every command also has -h
 * @usage: the lines of the help that come before the options
 * @options: the table, which ends with an empty entry; NULL if there are none
 * @take: handles one option, whose value is in optarg; returns 0, or less after a message
 * @first: the id of an option that is taken before the others, wherever it stands; or 0
 * @runs_command: the options end at the first word that is not one
 * @allows_empty: @take gets empty values too. They are otherwise refused, since a script's
 *	unset variable gives one, and as a cgroup it would be the root.
 * @perf_names: perf's long options that are refused by name, ending with NULL; or NULL
 * @perf_letters: the same for its short options
 */
struct syntax {
	const char *usage;
	const struct option_def *options;
	int (*take)(void *ctx, int id);
	int first;
	bool runs_command;
	bool allows_empty;
	const char *const *perf_names;
	const char *perf_letters;
};

/*
 * Returns 0 if the command should go on, and then optind is at its first operand.
 * Returns 1 if it has printed the help, and less than 0 after a message: -1, or what @take did.
 */
int options_parse(const struct syntax *syntax, void *ctx, int argc, char **argv);

#endif
