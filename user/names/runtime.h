/* SPDX-License-Identifier: GPL-2.0 */
/* Where the container runtimes keep names, and how their files are read into a roster. */
#ifndef CGPERF_NAMES_RUNTIME_H
#define CGPERF_NAMES_RUNTIME_H

#include "names/component.h"

/* A source is one directory of a runtime. */
struct source {
	enum runtime runtime;
	char *dir;
	const char *file;	/* in each container's own directory; NULL if there is none */
	int watch;		/* inotify's, of @dir or of the nearest directory above; or -1 */
	bool exists;
};

/* The runtimes of one owner: those of the system, whose owner is 0, or those in a user's home. */
struct runtimes {
	u32 owner;
	size_t max_file, max_object;
	struct roster roster;
	struct source *sources;
	size_t nr_sources;
	/* Each runtime's first unreadable file, and why. Set once, under the roster's lock. */
	char *trouble[RUNTIMES];
};

/* Tests set this prefix for the path of every runtime's file. */
extern const char *runtime_root;

/* Sets the owner's limits, and touches no file. */
void runtimes_init(struct runtimes *all, u32 owner);
/* Fills in the sources. This asks the user database for a user's home, and so may block. */
void runtimes_locate(struct runtimes *all);
void runtimes_free(struct runtimes *all);

/* For a source without @file: takes the names from the directory's entry @name. */
void source_read_entry(struct runtimes *all, const struct source *source, const char *name);
/* For a source with @file: reads a container's file. Returns false if that failed. */
bool source_read_container(struct runtimes *all, const struct source *source,
			   struct roster_entry *entry);
/* Notes that @path cannot be read. A path that does not exist is no trouble. */
void source_failed(struct runtimes *all, const struct source *source, const char *path, int err);

#endif
