/* SPDX-License-Identifier: GPL-2.0 */
/* Decides which cgroups get series, and under what labels. */
#ifndef CGPERF_SERVE_CHOICE_H
#define CGPERF_SERVE_CHOICE_H

#include <regex.h>

#include "run/node.h"
#include "util/output.h"

struct patterns {
	regex_t **all;
	size_t count;
};

/**
 * struct choice - the options that choose cgroups; a cgroup must pass them all
 * @depth: levels below the tree's root that get series
 * @include: if there are any, one must match the cgroup's id or its name
 * @exclude: none may match those
 * @leaves: only cgroups with no children; a container, or one at @depth, has none
 * @containers: only containers and machines
 * @names: their names are labels
 */
struct choice {
	u64 depth;
	struct patterns include, exclude;
	bool leaves, containers, names;
};

/* Returns -1 after a message that names @option. */
int patterns_add(struct patterns *patterns, const char *option, const char *text);
void choice_free(struct choice *choice);

/* Whether the choice depends on the nodes' names. */
bool choice_needs_names(const struct choice *choice);

/* A cgroup needs both. The first changes only with its names; the second, with the tree. */
bool choice_admits(const struct choice *choice, const struct node *node);
bool choice_places(const struct choice *choice, const struct node *node);

/* Returns the labels of the node's names, each after a comma. The caller frees them. */
char *choice_labels(const struct choice *choice, const struct node *node);
/* Writes one label in that form, unless @safe is NULL. */
void label_write(struct output *out, const char *key, const char *safe);

#endif
