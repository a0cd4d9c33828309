/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_TOP_OPTIONS_H
#define CGPERF_TOP_OPTIONS_H

#include "cmd/top/state.h"

/* What cannot go into struct top until the machine has said what it counts. */
struct top_options {
	size_t nr_named;		/* events of -e */
	struct metric_list metrics;
	const char *sort;
	bool help;
};

extern const char top_usage[];

/* Returns -1 after a message. */
int top_parse_options(struct top *top, struct top_options *options, int argc, char **argv);

#endif
